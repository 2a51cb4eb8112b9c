"""Where a size limit falls, found on a small job by lowering the limit."""

import pytest

from noe_ref.core import limits


def assert_needs(size, name, call, module=limits):
    """`call` runs if the limit `name` is `size`, and is refused if it is one less."""
    limit = getattr(module, name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "BLOCK", 1)  # or a circuit this small is not even checked
        patch.setattr(module, name, limit._replace(most=size))
        call()
        patch.setattr(module, name, limit._replace(most=size - 1))
        with pytest.raises(ValueError, match=f"{limit.unit}, and the limit is"):
            call()
