"""Each feature through the library, the command line and HTTP, on small and large invented inputs.

PARAPH_TORCH_PYTHON, a Python with PyTorch, adds the time that importing it takes.
"""

import os
import sys
import tempfile
from functools import partial
from itertools import count
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import cv2
import httpx2
import numpy as np
from PIL import Image
from servers import Server
from threadpoolctl import threadpool_limits
from timing import cold, in_turns, milliseconds

import paraph
from paraph.synthesis import Writer, scan, write_corpus
from paraph.synthesis.documents.pages import form
from paraph.synthesis.documents.supplies import invented_supplies

CHEQUE = Path(__file__).parents[1] / "examples/cheque.jpg"
COMMAND = sys.executable, "-m", "paraph"
WRITER = Writer(11, "latin")
SLOW = 1000
"""What takes more milliseconds than this is timed once."""


def make_inputs():
    for dpi in (75, 300, 600):
        Image.fromarray(scan(WRITER.sign(60), dpi=dpi, colour=True)).save(f"{dpi}.jpg", quality=90)
    close = scan(WRITER.sign(60), dpi=1000, colour=True)[:3000, :4000]
    margins = [((side - have) // 2,) * 2 for side, have in zip((3000, 4000, 3), close.shape, strict=True)]
    for name, photo in {
        "photo": np.pad(close, margins, "median"),
        "cheque-photo": cv2.resize(np.pad(cv2.imread(CHEQUE), [(250, 250), (80, 80), (0, 0)]), (4000, 3000)),
    }.items():
        grain = np.random.default_rng(0).integers(0, 7, photo.shape, np.uint8)
        Image.fromarray(cv2.add(photo, grain)).save(f"{name}.jpg", quality=90)
    page = Image.fromarray(form(invented_supplies(range(5)), np.random.default_rng(0), signed=False).gray).convert("1")
    page.save("long.pdf", save_all=True, append_images=[page] * 198 + [Image.open(CHEQUE)], resolution=100)
    for references in (1, 5, 50):
        Path(str(references)).mkdir()
        for n in range(references):
            cv2.imwrite(f"{references}/{n}.png", scan(WRITER.sign(n), n))
    for name, seconds in {"trace": 3, "long-trace": 20}.items():
        for n in range(6):
            trace = WRITER.sign(n)
            t = np.arange(0, seconds, 0.005)
            x, y = (np.interp(t, trace.t * seconds / trace.t[-1], values) for values in (trace.x, trace.y))
            paraph.convert(paraph.Trace(x, y, t), f"{name}/{n}.csv" if n < 5 else f"{name}.csv")
    write_corpus("corpus", map(Writer, range(10)), genuine=8, forged=4)


def row(title, library, command, http=None):
    passes = 1 if milliseconds(lambda _: library(), passes=1) > SLOW else 3
    own, (started, memory) = milliseconds(lambda _: library(), passes=passes), cold(*COMMAND, *command, passes=passes)
    served = f"{milliseconds(lambda _: http(), passes=passes):,.0f}" if http else ""
    print(f"| {title} | {own:,.1f} | {served} | {started:,.0f} | {memory:.0f} |", flush=True)


def features(post, registry):
    def verify(title, file, signer):
        template = paraph.Template.load(f"{signer}.paraph")
        command = "verify", file, "--template", f"{signer}.paraph"
        row(
            f"verify {title}",
            lambda: paraph.verify(file, template),
            command,
            lambda: post(f"signers/{signer}/verify", file),
        )

    print("| | Library, ms | HTTP, ms | Command, ms | Command, MB |\n|---|---|---|---|---|")
    numbers = count()
    for signer in ("1", "5", "50", "trace", "long-trace"):
        registry.enroll(signer, signer).save(f"{signer}.paraph")
    for signer in ("1", "5", "50"):
        row(
            f"enroll {signer}",
            lambda signer=signer: paraph.enroll(signer),
            ["enroll", signer, "--output", "new.paraph"],
            lambda signer=signer: post(f"signers/new-{next(numbers)}/references", *Path(signer).iterdir()),
        )
    verify("a thumbnail", "75.jpg", "5")
    verify("a crop at 300 dpi", "300.jpg", "5")
    verify("the same, 1 reference", "300.jpg", "1")
    verify("the same, 50 references", "300.jpg", "50")
    verify("a crop at 600 dpi", "600.jpg", "5")
    verify("a 12-megapixel photo of a signature", "photo.jpg", "5")
    verify("a 12-megapixel photo of a cheque", "cheque-photo.jpg", "5")
    verify("a cheque", CHEQUE, "5")
    verify("a PDF of 200 pages", "long.pdf", "5")
    verify("a trace of 3 seconds", "trace.csv", "trace")
    verify("a trace of 20 seconds", "long-trace.csv", "long-trace")
    row("find on a cheque", lambda: paraph.find(CHEQUE), ["find", CHEQUE], lambda: post("find", CHEQUE))
    row(
        "identify in a small registry",
        lambda: registry.identify("300.jpg"),
        ["identify", "300.jpg"],
        lambda: post("identify", "300.jpg"),
    )
    row(
        "verify with a report",
        lambda: paraph.verify("300.jpg", "5.paraph").save_report("report.html"),
        ["verify", "300.jpg", "--template", "5.paraph", "--report", "report.html"],
    )
    row("evaluate 120 files", lambda: paraph.evaluate("corpus", split="all"), ["evaluate", "corpus", "--split", "all"])


def ratios():
    def compare(title, own, peer_name, peer):
        mine, theirs = in_turns(own, peer, rounds=9)
        print(f"{title}, {mine:.0f} ms: {mine / theirs:.2f} times {peer_name}, {theirs:.0f} ms")

    def starting(*call):
        return lambda: cold(*call, passes=1)[0]

    template = paraph.Template.load("5.paraph")
    for name in ("photo.jpg", "cheque-photo.jpg"):
        verifying = partial(milliseconds, lambda name: paraph.verify(name, template), [name])
        compare(
            name, verifying, "Pillow's decoding", partial(milliseconds, lambda name: Image.open(name).load(), [name])
        )
    if python := os.environ.get("PARAPH_TORCH_PYTHON"):
        verifying = starting(*COMMAND, "verify", "300.jpg", "--template", "5.paraph")
        compare("paraph verify, cold", verifying, "importing PyTorch", starting(python, "-c", "import torch"))
    typer = starting(sys.executable, "-c", "import typer")
    compare("paraph --help", starting(*COMMAND, "--help"), "importing Typer", typer)


def main():
    make_inputs()
    with paraph.Registry() as registry, Server() as server, httpx2.Client(timeout=120, trust_env=False) as client:
        client.headers["Authorization"] = f"Bearer {registry.keys.create('admin')}"

        def post(route, *paths):
            files = [("file", Path(path).read_bytes()) for path in paths]
            client.post(f"{server.url}/v1/{route}", files=files).raise_for_status()

        features(post, registry)
    ratios()


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with threadpool_limits(1), tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["PARAPH_HOME"] = folder
        for variable in ("PARAPH_DATABASE_URL", "PARAPH_KEY_FILE"):
            os.environ.pop(variable, None)
        main()
