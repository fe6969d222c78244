"""Whether the machine has a font for what is to be printed."""

from functools import lru_cache

from markupsafe import Markup

from reporter.errors import MachineError
from reporter.render.language import Language
from reporter.render.typesetting import missing_glyphs

INSTALL_FONTS = "Install fonts-noto-cjk for Chinese, Japanese or Korean, or fonts-noto-core for other scripts"
BUNDLED = "\u0460"  # the letters before this, and common punctuation, come with imbreport


@lru_cache(maxsize=1)
def check_fonts(language: Language) -> None:
    """Before the work starts, rather than in a PDF full of boxes."""
    letters = sorted(letter for letter in language.letters if letter.isalpha() and letter >= BUNDLED)
    if not letters:
        return
    from weasyprint import HTML

    # A font that serves a script has its everyday letters, so a few from across them tell.
    page = Markup('<html lang="{}"><p style="font-family: Inter, sans-serif">{}</p>')
    sample = " ".join(letters[:: len(letters) // 40 + 1])
    with missing_glyphs() as missing:
        HTML(string=language.typeset(page.format(language.tag, sample))).write_pdf()
    if missing:
        wanted = language.faces[0] if language.faces else f"a font with {' '.join(sorted(missing)[:5])}"
        raise MachineError(
            f"A PDF in --language {language.code} needs {wanted}, which is not installed. {INSTALL_FONTS}; "
            "or leave pdf out of --format."
        )
