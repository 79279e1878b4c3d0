"""Where one analysis of a sentence differs from another, as marks for a picture."""

from lfgdop.views.contrast import differences

__all__ = ["differences"]
