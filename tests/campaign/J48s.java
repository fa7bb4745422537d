import java.io.FileReader;
import java.nio.file.Files;
import java.nio.file.Path;
import weka.classifiers.trees.J48;
import weka.core.Instances;
import weka.core.Utils;

/** For each line of "file, tab, options" in a list: writes what Weka's command line prints of the tree. */
public class J48s {
    public static void main(String[] arguments) throws Exception {
        for (String line : Files.readAllLines(Path.of(arguments[0]))) {
            String[] job = line.split("\t", -1);
            Instances data = new Instances(new FileReader(job[0]));
            data.setClassIndex(data.numAttributes() - 1);
            J48 tree = new J48();
            tree.setOptions(Utils.splitOptions(job[1]));
            tree.buildClassifier(data);
            String options = job[1].isEmpty() ? "" : "\nOptions: " + job[1] + " \n";
            Files.writeString(Path.of(job[0] + ".txt"), options + "\n" + tree);
        }
    }
}
