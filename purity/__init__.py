from purity.fitting import *
from purity.predicting import *
from purity.measures import *
from purity.io.datasets import read, dataset
from purity.io.treefile import save, load, to_json, from_json
from purity.show.text import to_text
from purity.show.nested import to_nested
from purity.spec.recipe import *
from purity.oracle.audit import audit
