"""`Bits` and `Ratio` against mpmath, and the measures against their bounds."""

import math
import operator
import pickle
from decimal import Decimal
from fractions import Fraction as F

import mpmath
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import purity
from purity import log2, strategies
from purity.spec import logarithms
from purity.spec.missing import bounded, shares

MP = mpmath.mp.clone()
MP.dps = 200
ORDERS = (operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt)

positive = st.fractions(F(1, 50), 200, max_denominator=60) | st.integers(1, 10**40)
forms = st.lists(st.tuples(st.fractions(-9, 9, max_denominator=12), positive), max_size=5)


def bits(form):
    return sum((c * log2(q) for c, q in form), purity.Bits())


def real(number):
    return MP.mpf(number.numerator) / number.denominator


def digits(form):
    return MP.fsum(real(c) * MP.log(real(q), 2) for c, q in form)


def assert_ordered(a, b, difference):
    sign = 0 if abs(difference) < MP.mpf(10) ** -170 else MP.sign(difference)
    assert [order(a, b) for order in ORDERS] == [order(sign, 0) for order in ORDERS]
    assert [order(b, a) for order in ORDERS] == [order(0, sign) for order in ORDERS]
    assert sign or hash(a) == hash(b)


def near(value, places, step):
    return F(int(MP.floor(value * 10**places)) + step, 10**places)


@given(forms, forms)
def test_order_agrees_with_200_digits(a, b):
    assert_ordered(bits(a), bits(b), digits(a) - digits(b))
    assert float(bits(a)) == pytest.approx(float(digits(a)), rel=1e-15, abs=1e-150)
    assert_ordered(abs(bits(a)), 3 - bits(b) / 2, abs(digits(a)) - 3 + digits(b) / 2)
    assert bool(bits(a)) == (abs(digits(a)) > 1e-170)


@given(forms, forms, st.sampled_from([14, 16, 31, 48, 52, 99, 150]), st.integers(-1, 1))
def test_order_of_pairs_built_to_differ_by_almost_nothing(a, b, places, step):
    shift = near(digits(a) - digits(b), places, step)
    assert_ordered(bits(a), bits(b) + shift, digits(a) - digits(b) - real(shift))


@given(forms, positive)
def test_equal_values_written_differently_are_equal_and_hash_alike(form, r):
    other = [term for c, q in form for term in ((c / 2, (q * r) ** 2), (-c, r))]
    assert_ordered(bits(form), bits(other), 0)
    assert_ordered(bits(form * 20), bits(other) * 20, 0)


@given(forms, forms, forms, forms)
def test_ratios_are_ordered_as_their_values(a, b, c, d):
    assume(bits(b) and bits(d))
    assert_ordered(
        bits(a) / bits(b), bits(c) / bits(d), digits(a) / digits(b) - digits(c) / digits(d)
    )
    assert_ordered(bits(a) / bits(b), bits(c), digits(a) / digits(b) - digits(c))
    assert_ordered((bits(a) / bits(b) - 2) * 3 / 5, 1, (digits(a) / digits(b) - 2) * 3 / 5 - 1)
    assert float(bits(a) / bits(b)) == pytest.approx(
        float(digits(a) / digits(b)), rel=1e-15, abs=1e-150
    )


@given(forms, forms, st.sampled_from([15, 16, 31, 49, 60, 120]), st.integers(-1, 1))
def test_ratios_next_to_a_rational(a, b, places, step):
    assume(bits(b))
    guess = near(digits(a) / digits(b), places, step)
    assert_ordered(bits(a) / bits(b), guess, digits(a) / digits(b) - real(guess))


def test_equal_ratios_written_differently():
    assert_ordered(log2(9) / log2(25), log2(3) / log2(5), 0)
    assert_ordered(log2(36) / log2(100), (log2(2) + log2(3)) / (1 + log2(5)), 0)
    assert_ordered(log2(27) / log2(9), F(3, 2), 0)
    assert_ordered(log2(8) / log2(4), F(3, 2), 0)
    assert_ordered(log2(3) / log2(4), log2(9) / 4, 0)


@given(forms, st.sampled_from([50, 100]))
def test_error_bounds_hold(form, precision):
    value, error = logarithms.in_doubles(tuple(form))
    assert abs(value - digits(form)) <= error < 1e-9
    value, error = logarithms.in_digits(tuple(form), precision)
    assert abs(real(value) - digits(form)) <= real(error) + MP.mpf(10) ** -190
    assert error < F(1, 10 ** (precision - 8))


@pytest.mark.parametrize("q", [F(10) ** 400, F(10) ** -400, F(3, 10**322)])
def test_numbers_beyond_doubles(q):
    for form in ([(F(1), q)], [(q, F(3))]):
        assert_ordered(bits(form), 0, MP.sign(digits(form)))
    assert log2(q) < log2(q * (1 + F(1, 1000)))


def test_precision_has_a_cap(monkeypatch):
    monkeypatch.setattr(logarithms, "PRECISIONS", (50, 100))
    with pytest.raises(purity.PurityError, match="unequal but agree to 100 digits"):
        assert log2(3) < near(MP.log(3, 2), 150, 1)


def test_bits_behave_as_numbers():
    three = log2(3)
    assert (str(three), repr(three), round(three, 2), round(three)) == (
        str(math.log2(3)),
        "<Bits 1.584963>",
        1.58,
        2,
    )
    assert -math.inf < three < math.inf and three != math.nan and log2(2) == 1.0 and three != "3"
    assert pickle.loads(pickle.dumps(three)) == three
    for misuse in (
        lambda: three + math.nan,
        lambda: three**0.5,
        lambda: three / "2",
        lambda: three < "2",
        lambda: hash(three * three),
    ):
        with pytest.raises(TypeError):
            misuse()
    with pytest.raises(ZeroDivisionError):
        three / log2(1)
    with pytest.raises(ValueError, match="positive"):
        log2(0)


@given(strategies.class_weights())
def test_bounds_of_the_impurities(weights):
    k = len(weights)
    assert 0 <= purity.entropy(weights) <= log2(k)
    assert 0 <= purity.gini(weights) <= 1 - F(1, k)
    nats = digits([(-w / sum(weights), w / sum(weights)) for w in weights if w]) * MP.log(2)
    assert real(purity.gini(weights)) <= nats
    assert float(purity.entropy(weights)) == pytest.approx(
        float(nats / MP.log(2)), rel=1e-14, abs=0
    )
    assert (purity.entropy(weights) == log2(k)) == (len(set(weights)) == 1)


@given(strategies.split_tables(), st.integers(0, 5))
def test_bounds_of_the_split_measures(table, missing):
    assert 0 <= purity.information_gain(table, missing) <= purity.split_information(table)
    assert 0 <= purity.gain_ratio(table, missing) <= 1
    assert purity.gini_decrease(table, missing) >= 0
    assert purity.mutual_information(table) == purity.mutual_information(zip(*table, strict=True))
    assert purity.joint_entropy(table) == purity.split_information(
        table
    ) + purity.conditional_entropy(table)


@given(st.lists(st.integers(0, 3) | st.integers(0, 2**400), min_size=2, max_size=5).filter(any))
def test_rounded_shares_sum_to_one_and_stay_close(weights):
    true = shares(weights)
    short = bounded(true)
    assert sum(short) == 1
    assert all(abs(s - t) <= t * F(1, 2**123) for s, t in zip(short, true, strict=True))
    assert (short == true) or max(t.denominator for t in true) > 2**128
    assert sorted(s.numerator.bit_length() for s in short)[-2] <= 129


@pytest.mark.parametrize(
    "call",
    [
        lambda: purity.entropy([-1, 2]),
        lambda: purity.entropy(["a"]),
        lambda: purity.gini([math.nan]),
        lambda: purity.gini([math.inf]),
        lambda: purity.entropy({"a": 1}),
        lambda: purity.information_gain([1, 2]),
        lambda: purity.information_gain([[1], [1, 2]]),
        lambda: purity.gini_index([[0, 0]]),
        lambda: purity.gain_ratio([[1, 2], [0, 0]]),
    ],
)
def test_bad_weights_are_refused(call):
    with pytest.raises(purity.PurityError):
        call()


OPERATIONS = [operator.add, operator.sub, operator.mul, operator.truediv]


@given(st.randoms(use_true_random=False))
def test_any_arithmetic_on_exact_values_agrees_with_mpmath(random):
    def expression(depth):
        if not depth:
            n = random.randint(3, 12)
            return random.choice([(log2(n), mpmath.log(n, 2)), (F(n, 7), mpmath.mpf(n) / 7)])
        (a, x), (b, y) = expression(depth - 1), expression(random.randrange(depth))
        operation = random.choice(OPERATIONS if abs(y) > 1e-50 else OPERATIONS[:3])
        return operation(a, b), operation(x, y)

    with mpmath.workdps(120):
        (a, x), (b, y) = expression(3), expression(2)
        assert float(a) == pytest.approx(float(x), rel=1e-14, abs=1e-80)
        assert (a < b, a == b) == (x < y - 1e-80, abs(x - y) < 1e-80)
        assert (a + b) * (a - b) == a**2 - b**2 and abs(-a) == abs(a) >= 0
        assert a + F(1, 10**70) > a and (not b or a / b * b == a)


def test_exact_values_mix_with_every_kind_of_number():
    three, ratio = log2(3), log2(3) / log2(5)
    assert 0.5 * three == three / 2 == np.float32(0.5) * three == three * Decimal("0.5")
    assert three - np.uint8(1) == log2(1.5) and log2(np.int64(8)) == np.int64(3) < three * 2
    assert 1 / ratio == log2(5) / three == ratio**-1 and -ratio < 0 < 1 - ratio < np.float32(0.5)
    with pytest.raises(ZeroDivisionError):
        1 / (three * three - three**2)
