"""Running ordinary Python functions on symbolic real numbers.

A `Real` wraps a z3 term. When the function branches on one, the run takes one side and the
other is queued, so the function is run again until every feasible path has been seen.

The logarithm is an unknown function. A proof may assume only the instances of four true laws
that it names. Unknown functions are fresh reals, so that a query is pure real arithmetic, except
in the proofs that are `LINEAR`.
"""

import operator
from fractions import Fraction
from functools import cache, reduce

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


LINEAR = "linear"  # in place of a tactic: one incremental solver, which also knows functions


class Path:
    """One run: what is known so far, and the branches that it is to take."""

    current = None

    def __init__(self, script, tactic):
        self.script, self.taken, self.others, self.decided = script, [], [], {}
        self.facts, self.tactic = [], tactic
        self.generic, self.sums, self.transcript = {}, {}, []  # see induction.py
        self.solver, self.told = None, 0

    def allows(self, *formulas):
        """Whether the facts and these formulas can all hold."""
        if self.solver is None or self.tactic != LINEAR:
            linear = self.tactic == LINEAR
            self.solver, self.told = (
                z3.SimpleSolver() if linear else z3.Tactic(self.tactic).solver(),
                0,
            )
            self.solver.set("rlimit", EFFORT)
        for fact in self.facts[self.told :]:
            z3.Z3_solver_assert(fact.ctx_ref(), self.solver.solver, fact.ast)
        self.told = len(self.facts)
        if (answer := self.solver.check(*formulas)) == z3.unknown:
            raise Undecided(self.solver.reason_unknown())
        return answer == z3.sat

    def check_hypotheses(self):
        if not self.allows():
            raise Undecided("the hypotheses contradict each other")

    def forget(self, kept):
        """Drop all but the first facts, once they are known not to contradict each other."""
        self.check_hypotheses()
        self.facts, self.solver, self.decided = self.facts[:kept], None, {}

    def branch(self, truth):
        if truth.key not in self.decided:
            if len(self.taken) < len(self.script):
                side = self.script[len(self.taken)]
            else:
                sides = [s for s in (True, False) if self.allows((truth if s else ~truth).formula)]
                if not sides:
                    raise Undecided("the hypotheses contradict each other")
                side, *others = sides
                self.others += [[*self.taken, other] for other in others]
            self.taken.append(side)
            self.facts.append((truth if side else ~truth).formula)
            self.decided[truth.key] = side, truth  # z3 reuses the key of a term that is let go
        return self.decided[truth.key][0]


def _remembered(build):
    """Every path builds much the same terms, which is slow in z3's Python."""
    built = {}

    def method(*operands):
        key = tuple(getattr(x, "key", None) or (type(x), x) for x in operands)
        if key not in built:
            built[key] = build(*operands), operands
        return built[key][0]

    return method


class Truth:
    """A condition. `if` forks on it; `&`, `|` and `~` do not."""

    def __init__(self, formula):
        self.formula, self.key = formula, formula.get_id() + 1

    def __bool__(self):
        return Path.current.branch(self)

    @_remembered
    def __and__(self, other):
        return Truth(z3.And(self.formula, formula_of(other)))

    @_remembered
    def __or__(self, other):
        return Truth(z3.Or(self.formula, formula_of(other)))

    @_remembered
    def __invert__(self):
        return Truth(z3.Not(self.formula))

    def __int__(self):
        return int(bool(self))

    def __radd__(self, count):
        return count + bool(self)

    __rand__, __ror__ = __and__, __or__


TRUE = Truth(z3.BoolVal(True))


def every(claims):
    return reduce(operator.and_, claims, TRUE)


def some(claims):
    return reduce(operator.or_, claims, ~TRUE)


def implies(condition, consequence):
    return ~(TRUE & condition) | consequence


def just_when(a, b):
    return implies(a, b) & implies(b, a)


def truth(name):
    return Truth(z3.Bool(name))


def formula_of(claim):
    if not isinstance(claim, Truth | bool):
        raise TypeError(f"{claim!r} is not a claim")
    return claim.formula if isinstance(claim, Truth) else z3.BoolVal(claim)


def _lifted(operation, wrap, swap=False):
    return _remembered(lambda a, b: wrap(operation(*map(term, (b, a) if swap else (a, b)))))


class Real:
    """A real number. It cannot be hashed or made a float."""

    def __init__(self, z3_term):
        self.term, self.key = z3_term, z3_term.get_id() + 1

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


@cache
def real(name):
    return Real(z3.Real(name))


@_remembered
def either(condition, then, otherwise):
    """A choice of two numbers that does not fork."""
    return Real(z3.If(formula_of(condition), term(then), term(otherwise)))


@_remembered
def applied(name, *arguments):
    """An unknown function that z3 knows to be one: equal arguments give equal values."""
    function = z3.Function(name, *[z3.RealSort()] * (len(arguments) + 1))
    return Real(function(*map(term, arguments)))


def assume(*claims):
    Path.current.facts += map(formula_of, claims)


def claim(*claims):
    """Prove each claim from what is known on this path; it is then known too."""
    for formula in map(formula_of, claims):
        if Path.current.allows(z3.Not(formula)):
            raise Refuted
        Path.current.facts.append(formula)


def _over_one_divisor(x):
    """A numerator and a denominator with no division in them."""
    if not (z3.is_add(x) or z3.is_sub(x) or z3.is_mul(x) or z3.is_div(x)):
        return x, z3.RealVal(1)
    (a, b), *others = map(_over_one_divisor, x.children())
    for c, d in others:
        if z3.is_add(x) or z3.is_sub(x):
            c = c if z3.is_add(x) else -c
            a, b = (a + c, b) if b.eq(d) else (a * d + c * b, b * d)
        else:
            a, b = (a * c, b * d) if z3.is_mul(x) else (a * d, b * c)
    return a, z3.simplify(b)


def equal(x, y):
    """Claim x = y, with the divisors cleared and expanded. `quotient` has shown that none is 0."""
    numerator, _ = _over_one_divisor(term(x - y))
    claim(Real(z3.simplify(numerator, som=True, som_blowup=10**9, sort_sums=True)) == 0)


def spelling(value):
    """A term written in one way, whatever the order of its sums."""
    return z3.simplify(term(value), som=True, sort_sums=True).sexpr()


def unknown(name, *arguments):
    """An unknown function's value: the same real whenever the arguments are spelt alike."""
    return real(f"{name}({' '.join(' , '.join(map(spelling, arguments)).split())})")


def quotient(numerator, denominator=1):
    """A divisor that can be 0 fails the proof."""
    if not isinstance(numerator, Real) and not isinstance(denominator, Real):
        return Fraction(numerator, denominator)
    claim(denominator != 0)
    return Real(term(numerator) / term(denominator))


class _AsFraction(type):
    def __call__(cls, *arguments):
        return quotient(*arguments)

    def __instancecheck__(cls, value):
        return isinstance(value, Fraction)


class Quotient(metaclass=_AsFraction):
    """Stands in for `Fraction`."""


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
        path.check_hypotheses()
        scripts += path.others
        transcripts.append(path.transcript)
    if any(transcript != transcripts[0] for transcript in transcripts):
        raise Undecided("an induction differs from path to path")
    return len(transcripts)
