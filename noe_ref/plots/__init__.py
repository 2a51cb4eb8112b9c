"""A result in, a figure out. The only user of matplotlib, which comes with the `plots` extra."""

from noe_ref.extras import require

require("matplotlib", "plots", "drawing a figure")
