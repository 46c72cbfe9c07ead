"""A gradient and two optimisers: the worked functions, their inputs, and the usual mistakes."""

import numpy as np

import lab


def objective(S, w):
    """The variance along w, with a minus sign, so that the first component is the minimum."""
    return -(w @ S @ w) / (w @ w)


def gradient(S, w):
    """Return the gradient of `objective(S, w)` with respect to w.

    w may have any length but zero.
    """
    return -2 * (S @ w + objective(S, w) * w) / (w @ w)


def gradient_inputs(rng, w):
    return {"w": np.round(w * rng.uniform(2, 4), 1)}


@lab.mistake(gradient, share=0.6)
def no_quotient_rule(S, w):
    """You differentiate only the numerator, but wᵀw depends on w too."""
    return -2 * S @ w / (w @ w)


@lab.mistake(gradient, share=0.3)
def assumes_unit_length(S, w):
    """Your gradient is right only where w has length 1.

    The objective is the same at 2w as at w, so its slopes there are half as steep.
    """
    return -2 * (S @ w - (w @ S @ w) * w)


@lab.mistake(gradient, share=0.4)
def wrong_sign(S, w):
    """You give the gradient of the variance, and the objective is minus the variance."""
    return -gradient(S, w)


def armijo_descent(S, w):
    """Be a generator: yield w after each step of gradient descent with a line search, without end.

    With g = `gradient(S, w)`, try the step size t = 8 / trace(S), afresh at every step.
    Halve t until the objective at w − t g is at most its value at w, less t gᵀg / 2,
    or until you have halved it 30 times. Then move to w − t g. Do not rescale w.
    """
    while True:
        g = gradient(S, w)
        t = 8 / np.trace(S)
        for _ in range(30):
            if objective(S, w - t * g) <= objective(S, w) - t * (g @ g) / 2:
                break
            t = t / 2
        w = w - t * g
        yield w


def line_search(S, w, demand=0.5, halvings=30, afresh=True, rescale=False):
    """The worked descent, with a switch for each mistake below."""
    t = 8 / np.trace(S)
    while True:
        g = gradient(S, w)
        t = 8 / np.trace(S) if afresh else t
        for _ in range(halvings):
            if objective(S, w - t * g) <= objective(S, w) - demand * t * (g @ g):
                break
            t = t / 2
        w = w - t * g
        w = w / np.linalg.norm(w) if rescale else w
        yield w


@lab.mistake(armijo_descent, share=0.3)
def any_decrease(S, w):
    """You accept any step that lowers the objective, however little.

    Armijo's test asks for a fall of at least t gᵀg / 2.
    """
    yield from line_search(S, w, demand=0)


@lab.mistake(armijo_descent, share=0.4)
def halves_once(S, w):
    """You halve the step at most once. It needs a loop, and not an `if`."""
    yield from line_search(S, w, halvings=1)


@lab.mistake(armijo_descent, share=0.7)
def no_line_search(S, w):
    """On these inputs you take the first step size, even where it should be halved.

    Is there a loop, and does its test ask for a fall in the objective, with the right sign?
    """
    yield from line_search(S, w, halvings=0)


@lab.mistake(armijo_descent, share=0.3)
def step_never_grows(S, w):
    """You go on from the last step size, so it can shrink but never grow again."""
    yield from line_search(S, w, afresh=False)


@lab.mistake(armijo_descent, share=0.2)
def rescaled(S, w):
    """You rescale w to length 1, which changes the size of the next step."""
    yield from line_search(S, w, rescale=True)


def heavy_ball(S, w, step_size, beta):
    """Be a generator: yield w after each step of the heavy ball, without end.

    The velocity v starts at zero. Each step sets v to `beta` v − `step_size` g,
    where g = `gradient(S, w)`, and then moves w by the new v. Do not rescale w.
    """
    velocity = np.zeros_like(w)
    while True:
        velocity = beta * velocity - step_size * gradient(S, w)
        w = w + velocity
        yield w


def heavy_ball_inputs(rng, S):
    step_size = float(f"{0.3 / np.trace(S):.1g}")
    return {"step_size": step_size, "beta": rng.choice([0.3, 0.5, 0.9])}


@lab.mistake(heavy_ball, share=0.6)
def no_memory(S, w, step_size, beta):
    """Your steps are those of plain gradient descent: the velocity is not carried over."""
    yield from heavy_ball(S, w, step_size, 0)


@lab.mistake(heavy_ball, share=0.6)
def climbs(S, w, step_size, beta):
    """Your ball rolls uphill.

    A sign is reversed: in the gradient, in the velocity, or where the velocity moves w.
    """
    yield from heavy_ball(S, w, -step_size, beta)


@lab.mistake(heavy_ball, share=0.2)
def averaged(S, w, step_size, beta):
    """You weight the gradient by 1 − beta, as Adam does, which shortens every step."""
    yield from heavy_ball(S, w, step_size * (1 - beta), beta)


@lab.mistake(heavy_ball, share=0.2, tag="rescaled")
def rescaled_ball(S, w, step_size, beta):
    """You rescale w to length 1, which changes the size of the next step."""
    velocity = np.zeros_like(w)
    while True:
        velocity = beta * velocity - step_size * gradient(S, w)
        w = (w + velocity) / np.linalg.norm(w + velocity)
        yield w


@lab.mistake(heavy_ball, share=0.3)
def old_velocity(S, w, step_size, beta):
    """You move w by the velocity of the step before. Update the velocity first."""
    velocity = np.zeros_like(w)
    while True:
        w, velocity = w + velocity, beta * velocity - step_size * gradient(S, w)
        yield w


@lab.mistake(heavy_ball, share=0.3)
def looks_ahead(S, w, step_size, beta):
    """You take the gradient at w + beta v. That is Nesterov's method, and not the heavy ball."""
    velocity = np.zeros_like(w)
    while True:
        velocity = beta * velocity - step_size * gradient(S, w + beta * velocity)
        w = w + velocity
        yield w
