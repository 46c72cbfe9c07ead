"""The textbook's exercise: the worked functions, their inputs, and the usual mistakes."""

import numpy as np

import lab

POINTS = np.array([[2, 1], [3, 2], [4, 2.2], [5, 3.2], [6, 3.9], [7, 5]])


def error(a, b):
    """Return 1 / σ², where σ² is the variance of POINTS along the direction (a, b).

    (a, b) may have any length but zero. The variance divides by n, the number of points.
    """
    direction = np.array([a, b]) / np.hypot(a, b)
    scores = (POINTS - POINTS.mean(axis=0)) @ direction
    return 1 / np.mean(scores**2)


def error_inputs(rng):
    a, b = np.round(rng.uniform(0.3, 3, 2) * rng.choice([-1, 1], 2), 1)
    return {"a": a, "b": b}


@lab.mistake(error, share=0.5)
def no_centring(a, b):
    """You project the points without subtracting their mean.

    A variance measures the spread about the mean, and not about the origin.
    """
    return (a**2 + b**2) / np.mean((POINTS @ [a, b]) ** 2)


@lab.mistake(error, share=0.4)
def not_normalised(a, b):
    """Your error depends on the length of (a, b).

    Only the direction should count: error(2, 2) must equal error(1, 1).
    """
    return error(a, b) / (a**2 + b**2)


@lab.mistake(error, share=0.3)
def squared_length(a, b):
    """You divide (a, b) by its squared length, so your direction does not have length 1."""
    return error(a, b) * (a**2 + b**2)


@lab.mistake(error, share=0.25)
def wrong_divisor(a, b):
    """Your variance divides by n − 1, where this exercise divides by n."""
    return error(a, b) * (len(POINTS) - 1) / len(POINTS)


@lab.mistake(error, share=0.4)
def returns_the_variance(a, b):
    """You return the variance itself, so a descent would look for the least of it."""
    return 1 / error(a, b)


@lab.mistake(error, share=0.3)
def standard_deviation(a, b):
    """You divide by the standard deviation, and the task asks for its square."""
    return np.sqrt(error(a, b))


def gradient(a, b, h):
    """Return the slopes of `error` along a and along b, as a pair.

    Estimate each by a forward difference: move that one number up by h, and see how far the error
    moves for each unit of h.
    """
    here = error(a, b)
    return (error(a + h, b) - here) / h, (error(a, b + h) - here) / h


def gradient_inputs(rng):
    # A long step shows which kind of difference was taken.
    return error_inputs(rng) | {"h": rng.choice([1e-5, 1e-3, 1e-2])}


@lab.mistake(gradient, share=0.2)
def central_difference(a, b, h):
    """You take central differences. They are more exact, but the task asks for forward ones."""
    rises = error(a + h, b) - error(a - h, b), error(a, b + h) - error(a, b - h)
    return np.array(rises) / (2 * h)


@lab.mistake(gradient, share=0.2)
def backward_difference(a, b, h):
    """You move each number down by h, and the task asks you to move it up."""
    return gradient(a, b, -h)


@lab.mistake(gradient, share=0.5)
def not_divided_by_h(a, b, h):
    """You return how far the error moves, and not how far it moves for each unit of h."""
    return np.array(gradient(a, b, h)) * h


@lab.mistake(gradient, share=0.5)
def moves_both(a, b, h):
    """You move a and b together, so your two slopes are the same.

    A partial derivative moves one number, and holds the other still.
    """
    return np.full(2, (error(a + h, b + h) - error(a, b)) / h)


@lab.mistake(gradient, share=0.4)
def not_moved_back(a, b, h):
    """You still have a moved up by h when you move b. Put it back first."""
    here = error(a, b)
    return (error(a + h, b) - here) / h, (error(a + h, b + h) - here) / h


@lab.mistake(gradient, share=0.4)
def no_brackets(a, b, h):
    """You divide only the old error by h. The difference needs brackets."""
    here = error(a, b)
    return error(a + h, b) - here / h, error(a, b + h) - here / h


@lab.mistake(gradient, share=0.4)
def wrong_sign(a, b, h):
    """You subtract the wrong way round: a slope is the new error less the old one."""
    return -np.array(gradient(a, b, h))


def descend(a, b, learning_rate, h):
    """Be a generator: yield the pair (a, b) after each step of gradient descent, without end.

    A step moves both numbers against `gradient(a, b, h)`, by `learning_rate` times their slopes.
    Do not rescale (a, b).
    """
    while True:
        slope_a, slope_b = gradient(a, b, h)
        a, b = a - learning_rate * slope_a, b - learning_rate * slope_b
        yield a, b


def descend_inputs(rng):
    return error_inputs(rng) | {"learning_rate": rng.choice([0.01, 0.1, 0.5]), "h": 1e-5}


@lab.mistake(descend, share=0.6)
def climbs(a, b, learning_rate, h):
    """You step along the gradient, so the error grows.

    The gradient points uphill.
    """
    yield from descend(a, b, -learning_rate, h)


@lab.mistake(descend, share=0.3)
def one_at_a_time(a, b, learning_rate, h):
    """You change a before you take the slope along b, so the slopes belong to different points.

    Take both slopes first, and then move.
    """
    while True:
        a = a - learning_rate * gradient(a, b, h)[0]
        b = b - learning_rate * gradient(a, b, h)[1]
        yield a, b


@lab.mistake(descend, share=0.5)
def stale_gradient(a, b, learning_rate, h):
    """You take the gradient once, and use it at every step.

    The slopes change as (a, b) moves.
    """
    slope_a, slope_b = gradient(a, b, h)
    while True:
        a, b = a - learning_rate * slope_a, b - learning_rate * slope_b
        yield a, b


@lab.mistake(descend, share=0.2)
def rescaled(a, b, learning_rate, h):
    """You rescale (a, b) to length 1 at each step, which changes the size of the next."""
    while True:
        a, b = next(descend(a, b, learning_rate, h))
        a, b = np.array([a, b]) / np.hypot(a, b)
        yield a, b
