// Adapters for the learners on npm: node learners.js NAME FOLDER answers a hunt that is run with --serve.
const [name, folder] = process.argv.slice(2);
const path = require.resolve(name, { paths: [folder] });
const fork = (attribute, branches) => ({ [attribute]: Object.fromEntries(branches) });

const adapters = {
  "decision-tree": (Learner, rows, names) => {
    const nested = node =>
      node.type === "result" ? node.val : fork(node.name, node.vals.map(v => [v.name, nested(v.child)]));
    return nested(new Learner(rows, "y", names).model);
  },
  "c4.5": (Learner, rows, names) => {
    const nested = node =>
      node.type === "result" ? node.value : fork(node.name, node.values.map(v => [v.name, nested(v.child)]));
    const learner = Learner();
    const table = { data: rows.map(Object.values), target: "y", features: names };
    learner.train({ ...table, featureTypes: names.map(() => "category") }, () => {});
    return nested(learner.model);
  },
  "ml-cart": ({ DecisionTreeClassifier }, rows, names) => {
    const classes = [...new Set(rows.map(row => row.y))].sort();
    const model = new DecisionTreeClassifier({ minNumSamples: 1, gainThreshold: 1e-12 });
    model.train(rows.map(row => names.map(n => row[n])), rows.map(row => classes.indexOf(row.y)));
    const nested = node =>
      node.left
        ? fork(names[node.splitColumn], [
            [`< ${node.splitValue}`, nested(node.left)],
            [`>= ${node.splitValue}`, nested(node.right)],
          ])
        : classes[node.distribution.maxRowIndex(0)[1]];
    return nested(model.root);
  },
};

import(path).then(async ({ default: learner }) => {
  for await (const line of require("readline").createInterface({ input: process.stdin })) {
    const { rows } = JSON.parse(line);
    console.log(JSON.stringify(adapters[name](learner, rows, Object.keys(rows[0]).slice(0, -1))));
  }
});
