"""The manual's examples run, its links lead somewhere, and its reference is whole."""

import inspect
import os
import re
import shutil
import subprocess
import sys
from annotationlib import Format
from pathlib import Path

import pytest
from PIL import Image

import paraph
from paraph.synthesis import Writer, write_corpus

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
NEEDS_MORE = re.compile(r"paraph (serve|train|reproduce)|weights=|x937|CORPORA")
"""A server, PyTorch, a bank's file or public corpora. Each has tests of its own."""


@pytest.fixture(scope="module")
def desktop(tmp_path_factory):
    """The files that the examples speak of."""
    folder = tmp_path_factory.mktemp("desktop")
    shutil.copytree(ROOT / "examples", folder / "examples")
    for name in ("known", "ben"):
        shutil.copytree(folder / "examples/references", folder / name)
    cheque = Image.open(folder / "examples/cheque.jpg")
    cheque.save(folder / "cheque.tif")
    cheque.save(folder / "specimen-sheet.jpg")
    cheque.save(folder / "contract.pdf", save_all=True, append_images=[cheque] * 2, resolution=200)
    paraph.enroll(folder / "known").save(folder / "ana.paraph")
    write_corpus(folder / "my-corpus", map(Writer, range(5)), genuine=4, forged=2)
    write_corpus(folder / "other-writers", map(Writer, range(5, 8)), genuine=6, forged=2)
    (folder / "items.csv").write_text("file,references\nexamples/genuine.png,examples/references\n")
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda p: p.stem)
def test_the_examples_run(page, desktop, tmp_path):
    shutil.copytree(desktop, tmp_path, dirs_exist_ok=True)
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def run(*call):
        return subprocess.run(call, cwd=tmp_path, env=variables, capture_output=True, text=True, check=False)

    if page.stem == "batch":
        with paraph.Registry() as registry:
            for signer in ("ana", "ben", "cy"):
                registry.enroll(signer, desktop / "known")
    blocks = BLOCK.findall(page.read_text())
    lines = (line.removeprefix("$ ") for kind, text in blocks if kind != "python" for line in text.splitlines())
    for line in (line for line in lines if line.startswith("paraph ") and not NEEDS_MORE.search(line)):
        done = run("bash", "-c", line)
        assert done.returncode in (0, 10, 11), f"{line}\n{done.stderr}"
    program = "\n".join(text for kind, text in blocks if kind == "python")
    done = run(sys.executable, "-c", f"import paraph\n{program}")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


@pytest.mark.parametrize("name", paraph.__all__)
def test_the_reference_has_each_public_name_with_its_true_parameters(name):
    text = (ROOT / "docs/api.md").read_text()
    assert re.search(rf"^\| `{name}\b", text, re.MULTILINE)
    if call := re.search(rf"^\| `{name}\((.*?)\)`", text, re.MULTILINE):
        shown = re.findall(r"(?:^|, )\**(\w+)", call[1])
        true = inspect.signature(getattr(paraph, name), annotation_format=Format.STRING).parameters
        assert shown == [each for each in true if each in shown]
