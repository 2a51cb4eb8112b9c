import base64
import re
from xml.etree import ElementTree

import numpy as np

import noe_ref as noe
from noe_ref.plots import survey as plots
from tests.support import assert_close


def labels(figure):
    return [text.get_text() for axes in figure.axes for text in axes.get_yticklabels()]


def test_the_first_groups_size_comes_first():
    clinton, gore = labels(plots.effects(noe.effect_sizes(noe.load("clinton-gore"))))
    assert (clinton[-15:], gore[-15:]) == ("n = 447 and 432", "n = 432 and 447")


def test_weighted_residuals_are_what_their_label_says():
    """Weights of 1 and 3 in every cell give a design effect of 5/4. Each fitted count is 40."""
    orders, answers = [[0, 1]] * 8 + [[1, 0]] * 8, [[0, 0], [0, 1], [1, 0], [1, 1]] * 4
    counts, weights = [30, 10, 10, 30] * 2 + [10, 30, 30, 10] * 2, ([1] * 4 + [3] * 4) * 2
    for weighted, root, variance in [(None, "√fitted", 40), (weights, "√(design effect ×", 50)]:
        tasks = noe.Tasks.from_answers(orders, answers, counts=counts, weights=weighted)
        (axes,) = plots.residuals(noe.analyse(tasks, ["order-free"], resamples=0, folds=0)).axes
        assert root in axes.get_xlabel()
        assert_close(abs(axes.lines[0].get_xdata()), np.full(8, 20 / variance**0.5), 1e-3)


def analysed(names):
    orders = noe.all_orders(len(names))
    counts = np.full((len(orders), 2 ** len(names)), 20)
    return noe.analyse(noe.Tasks.from_counts(orders, counts, "asked", names), [])


def test_names_in_any_script_stay_inert_text():
    page = plots.html_report(analysed(["信任政府", '<b>$5 & "x"$\x0b</b>']))
    figures = re.findall(r'base64,([^"]*)', page)
    assert len(figures) == 2
    for figure in figures:
        svg = ElementTree.fromstring(base64.b64decode(figure))
        text = " ".join(x.text for x in svg.findall(".//{*}text"))
        assert "信任政府" in text
        assert '<b>$5 & "x"$ </b>' in text
        assert svg.find(".//{*}b") is None


def test_long_names_stay_whole_and_distinct():
    stem = "Do you think that the federal government should spend more on national"
    a, b, c, d = names = [f"{stem} {x}" for x in ("parks", "defence", "roads", "museums")]
    analysis = analysed(names)
    shifts, swaps = (
        [" ".join(label.split()) for label in labels(figure)]
        for figure in (plots.effects(analysis.effects), plots.swaps(analysis))
    )
    assert shifts == [f"{x}, share of yes later - first, n = 1,920 and 5,760" for x in names]
    assert len(set(swaps)) == 20
    everything = {plots._swap_label(x, names).replace("\n", " ") for x in analysis.qq.strongest(99)}
    assert {f"{a}, {b}", f"{c}, {d} after question 2 > 1"} <= everything
