"""Running ordinary Python functions on symbolic real numbers.

A `Real` wraps a z3 term. When the function branches on one, the run takes one side and the
other is queued, so the function is run again until every feasible path has been seen.

The logarithm is an unknown function. A proof may assume only the instances of four true laws
that it names. Unknown functions are fresh reals, so each query is pure real arithmetic.
"""

import operator
from fractions import Fraction

import z3

EFFORT = 30_000_000  # z3's count of work, which unlike a timeout is the same on every machine
LOG2_E = z3.Real("log2_e")


class Refuted(Exception):
    """z3 has values for which the claim is false."""


class Undecided(Exception):
    """z3 answered `unknown`, or the hypotheses cannot hold. Either fails the proof."""


def term(value):
    if isinstance(value, Real):
        return value.term
    if isinstance(value, int | Fraction):
        return z3.RealVal(value)
    raise TypeError(f"{value!r} is not exact")


def satisfiable(*formulas):
    solver = z3.Tactic(Path.current.tactic).solver()
    solver.set("rlimit", EFFORT)
    solver.add(*formulas)
    if (answer := solver.check()) == z3.unknown:
        raise Undecided(solver.reason_unknown())
    return answer == z3.sat


class Path:
    """One run: what is known so far, and the branches that it is to take."""

    current = None

    def __init__(self, script, tactic):
        self.script, self.taken, self.others = script, [], []
        self.facts, self.tactic = [], tactic
        self.generic, self.sums, self.transcript = {}, {}, []  # see induction.py

    def branch(self, condition):
        if len(self.taken) < len(self.script):
            side = self.script[len(self.taken)]
        else:
            sides = [s for s in (True, False) if satisfiable(*self.facts, condition == s)]
            if not sides:
                raise Undecided("the hypotheses contradict each other")
            side, *others = sides
            self.others += [[*self.taken, other] for other in others]
        self.taken.append(side)
        self.facts.append(condition == side)
        return side


class Truth:
    """A condition. `if` forks on it; `&`, `|` and `~` do not."""

    def __init__(self, formula):
        self.formula = formula

    def __bool__(self):
        return Path.current.branch(self.formula)

    def __and__(self, other):
        return Truth(z3.And(self.formula, formula_of(other)))

    def __or__(self, other):
        return Truth(z3.Or(self.formula, formula_of(other)))

    def __invert__(self):
        return Truth(z3.Not(self.formula))


def formula_of(claim):
    if not isinstance(claim, Truth | bool):
        raise TypeError(f"{claim!r} is not a claim")
    return claim.formula if isinstance(claim, Truth) else z3.BoolVal(claim)


def _lifted(operation, wrap, swap=False):
    return lambda a, b: wrap(operation(term(b), term(a)) if swap else operation(term(a), term(b)))


class Real:
    """A real number. It cannot be hashed or made a float."""

    def __init__(self, z3_term):
        self.term = z3_term

    def __neg__(self):
        return Real(-self.term)

    def __bool__(self):
        return bool(self != 0)

    def __truediv__(self, divisor):
        return quotient(self, divisor)

    __hash__ = None


for name in ("add", "sub", "mul"):
    setattr(Real, f"__{name}__", _lifted(getattr(operator, name), Real))
    setattr(Real, f"__r{name}__", _lifted(getattr(operator, name), Real, swap=True))
for name in ("lt", "le", "eq", "ne", "ge", "gt"):
    setattr(Real, f"__{name}__", _lifted(getattr(operator, name), Truth))


def real(name):
    return Real(z3.Real(name))


def assume(*claims):
    Path.current.facts += map(formula_of, claims)


def claim(*claims):
    """Prove each claim from what is known on this path; it is then known too."""
    for formula in map(formula_of, claims):
        if satisfiable(*Path.current.facts, z3.Not(formula)):
            raise Refuted(formula)
        Path.current.facts.append(formula)


def spelling(value):
    """A term written in one way, whatever the order of its sums."""
    return z3.simplify(term(value), som=True, sort_sums=True).sexpr()


def unknown(name, argument):
    """An unknown function's value: the same real whenever the argument is spelt alike."""
    return real(f"{name}({' '.join(spelling(argument).split())})")


def quotient(numerator, denominator=1):
    """Stands in for `Fraction`. A divisor that can be 0 fails the proof."""
    if not isinstance(numerator, Real) and not isinstance(denominator, Real):
        return Fraction(numerator, denominator)
    claim(denominator != 0)
    return Real(term(numerator) / term(denominator))


def log2(x):
    """Stands in for the exact logarithm. An argument that can be 0 or less fails the proof."""
    claim(x > 0)
    return unknown("log2", x)


# The four laws of the logarithm. Each is stated so that it says nothing outside its domain.


def _law(arguments, statement):
    positive = z3.And(*(term(x) > 0 for x in arguments))
    logs = (unknown("log2", x) for x in arguments)
    Path.current.facts += [LOG2_E > 0, z3.Implies(positive, formula_of(statement(*logs)))]


def log_of_one(x):
    """log 1 = 0."""
    _law([x], lambda log: Truth(z3.Implies(term(x) == 1, log.term == 0)))


def product_rule(x, y, z):
    """log z = log x + log y, if z = x y."""
    _law(
        [x, y, z], lambda a, b, c: Truth(z3.Implies(term(z) == term(x * y), c.term == term(a + b)))
    )


def monotone(x, y):
    """log x ≤ log y just when x ≤ y."""
    _law(
        [x, y],
        lambda a, b: Truth(
            z3.And(
                (term(x) <= term(y)) == (a <= b).formula, (term(y) <= term(x)) == (b <= a).formula
            )
        ),
    )


def tangent(x, y):
    """The logarithm lies below its tangent at x: x (log y − log x) ≤ log2 e · (y − x)."""
    _law([x, y], lambda a, b: x * (b - a) <= Real(LOG2_E) * (y - x))


def prove(theorem, tactic="qfnra-nlsat"):
    """Run a theorem on every path. Returns how many there were."""
    scripts, transcripts = [[]], []
    while scripts:
        Path.current = path = Path(scripts.pop(), tactic)
        theorem()
        if not satisfiable(*path.facts):
            raise Undecided("the hypotheses contradict each other")
        scripts += path.others
        transcripts.append(path.transcript)
    if any(transcript != transcripts[0] for transcript in transcripts):
        raise Undecided("an induction differs from path to path")
    return len(transcripts)
