import re
from xml.etree import ElementTree

import pytest

from tightbound.course.settings import AssignmentSettings
from tightbound.errors import TightboundError
from tightbound.release.computed import Computer
from tightbound.release.handout import read_handout
from tightbound.release.markdown import render
from tightbound.release.mathml import to_mathml

SETTINGS = AssignmentSettings(title="EM", questions={"elbo": 1})
TASK = "::: task elbo\n:::\n"


@pytest.fixture
def read(tmp_path, sources_of):
    def read(text):
        (tmp_path / "handout.md").write_text(text, "utf-8")
        computer = Computer(sources_of("hw2_em").solutions.module)
        return read_handout(tmp_path / "handout.md", SETTINGS, computer)

    return read


def test_the_page_stands_alone_and_shows_every_question(homework, sources_of, files_of):
    page, settings = files_of(homework)["handout.html"].decode(), sources_of(homework).settings
    assert not re.search(r'<script|<link|src="(?!data:)|url\((?!data:)|@import', page)
    points = {name: question.points for name, question in settings.questions.items()}
    for name, worth in (points | settings.written).items():
        box = page.partition(f'id="{name}"')[2].partition("</h4>")[0]
        assert f">{worth:g} point" in box
    formulas = re.findall(r"<math.*?</math>", page, re.DOTALL)
    assert len(formulas) > 20
    for formula in formulas:
        assert "\\" not in "".join(ElementTree.fromstring(formula).itertext())


def test_numbers_come_from_the_reference(read):
    blocks = read(
        "```compute\nv = ref.elbo(np.array([[-1.25]]), np.ones((1, 1)))\n```\n"
        "<<v:.1f>>, $<<v>>$, (<<np.arange(4)[1:3]>>), <<-1e-9:.2f>>, $<<matrix(np.eye(1))>>$\n"
        "```python\nx = 1 << 2\n```\n" + TASK
    )
    assert blocks[0].text.strip().split("\n")[:3] == [
        "\u22121.2, $-1.25$, (1, 2), 0.00, $\\begin{pmatrix} 1 \\end{pmatrix}$",
        "```python",
        "x = 1 << 2",
    ]


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        ("a\n\n<<ref.sc1_bound>>", 3, "AttributeError"),
        ("<<1 / 3>>", 1, "needs a format"),
        ("<<np.nan:.2f>>", 1, "the value is nan"),
        ("a\n<<1 + ", 2, "is not closed"),
        ("a\n```compute\nx = 1\nassert x == 2\n```", 4, "AssertionError"),
        ("```compute\nx = 1\nx x\n```", 3, "invalid syntax"),
        ("```compute\nx = 1\n```\nfine\nand $\\nosuch$", 5, "nosuch is not known"),
        ("a\n\n$$\\frac{1}{2$$", 3, "braces"),
        ("$\\begin{tikzcd} a \\end{tikzcd}$", 1, "tikzcd is not supported"),
        ("::: note N\n\nit costs $5\n:::", 3, "is not closed"),
        ("![a](picture.png)", 1, "stand alone"),
        ("```figure\n```", 1, "needs a caption"),
        ("a\n::: task elbow\n:::", 2, "not in grading.yml"),
        ("::: task elbo\n:::", 3, "elbo is repeated"),
        ("::: note N\ntext", 3, "line 1 is still open"),
        (":::", 1, "a box opens with"),
        ("a\n```compute", 2, "never closed"),
    ],
)
def test_a_bad_source_stops_the_build_at_its_line(read, text, line, problem):
    with pytest.raises(TightboundError, match=rf"handout\.md line {line}: .*{problem}"):
        read(f"{text}\n{TASK}")


def test_a_question_without_a_box_stops_the_build(read):
    with pytest.raises(TightboundError, match="add `::: task elbo`"):
        read("Only prose.")


def test_text_stays_text():
    page = render(r"<script>a</script> $\text{<b>} x < y$ for \$5")
    assert "<script>" not in page and "<b>" not in page and "for $5" in page


def test_symbols_that_the_converter_gets_wrong():
    assert "<mo>\u223c</mo>" in to_mathml(r"z \sim p", False)
    assert ">arg</mo>" in to_mathml(r"\arg\min_j d_j", False)


def test_alphabets_and_alignment_need_nothing_that_chromium_lacks():
    formula = to_mathml(r"\begin{aligned} \mathcal N &= \mathbb R \mathbf x \end{aligned}", True)
    assert "mathvariant" not in formula and "<mtable" in formula
    assert "".join(ElementTree.fromstring(formula).itertext()) == "\U0001d4a9=\u211d\U0001d431"
