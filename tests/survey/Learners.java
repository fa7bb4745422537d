import java.io.*;
import java.util.*;
import weka.classifiers.Classifier;
import weka.core.*;

/** An adapter for Weka's trees: java Learners.java NAME OPTIONS... answers a hunt that is run with --serve. */
public class Learners {
    static Instances table(String[] lines) throws IOException {
        String[] names = lines[0].split(",");
        String arff = "@relation hunt\n", data = "@data\n";
        for (int at = 0; at < names.length; at++) {
            Set<String> levels = new TreeSet<>();
            for (int row = 1; row < lines.length; row++) levels.add(lines[row].split(",", -1)[at]);
            levels.remove("");
            boolean words = levels.iterator().next().matches("[A-Za-z]+");
            arff += "@attribute " + names[at] + (words ? " {" + String.join(",", levels) + "}\n" : " numeric\n");
        }
        for (int row = 1; row < lines.length; row++) data += lines[row].replaceAll("(?<=^|,)(?=,)", "?") + "\n";
        Instances table = new Instances(new StringReader(arff + data));
        table.setClassIndex(names.length - 1);
        return table;
    }

    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            Instances table = table(line.split("\"")[3].split("\\\\n"));
            if (table.numClasses() < 2) {
                System.out.println("null");
                continue;
            }
            String[] options = Arrays.copyOfRange(arguments, 1, arguments.length);
            Classifier tree = Classifier.forName("weka.classifiers.trees." + arguments[0], options);
            tree.buildClassifier(table);
            String text = tree.toString();
            if (arguments[0].equals("SimpleCart")) // its figures are not a weight and its errors
                text = text.replaceAll("\\(.*\\)", "").replaceAll("(?s)^CART Decision Tree\\s*: (\\w+).*", "$1");
            System.out.println("\"" + text.replace("\n", "\\n").replace("\t", " ") + "\"");
        }
    }
}
