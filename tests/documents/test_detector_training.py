import cv2
import numpy as np
import pytest

from paraph import ParaphError
from paraph.ink.compass import turns_to_upright
from paraph.ink.locating import locate
from paraph.ink.stripping import penned
from paraph.ink.triage import chances
from paraph.synthesis import Writer, write_corpus
from paraph.synthesis.documents import pages
from paraph.synthesis.documents.cheques import cheque
from paraph.training.detector import material


@pytest.mark.parametrize("layout", [cheque, pages.form, pages.specimen_sheet, pages.notepaper, pages.slip])
def test_composed_documents_follow_from_their_seed_and_box_their_signatures(layout, supplies):
    for seed in range(4):
        first, again = (layout(supplies, np.random.default_rng(seed)) for _ in range(2))
        assert np.array_equal(first.gray, again.gray)
        assert all(np.ptp(first.gray[y:bottom, x:right]) > 40 for x, y, right, bottom in first.boxes.astype(int))
        assert not len(layout(supplies, np.random.default_rng(seed), signed=False).boxes)


def test_no_test_page_is_trained_or_tuned_on(corpora):
    fit, validation, test = (
        set(material.labelled_pages(corpora / "tobacco800", split)) for split in ("fit", "validation", "test")
    )
    assert len(fit | validation | test) == len(fit) + len(validation) + len(test) > 800


@pytest.mark.torch
def test_training_writes_networks_that_run(letter, genuine, tmp_path, monkeypatch):
    from paraph.training.detector import training

    monkeypatch.setattr(training, "CROPS_A_CORPUS", 3)
    monkeypatch.setattr(material, "INVENTED_WRITERS", 3)
    monkeypatch.setattr(material, "SIGNATURES_A_CORPUS", 3)
    page, [[x, y, right, bottom]] = letter(genuine)
    cv2.imwrite(tmp_path / "signed.png", page)
    cv2.imwrite(tmp_path / "unsigned.png", letter()[0])
    rows = f"signed.png,{x:.0f},{y:.0f},{right - x:.0f},{bottom - y:.0f},train\nunsigned.png,,,,,train\n"
    (tmp_path / "boxes.csv").write_text("path,x,y,width,height,split\n" + rows)
    corpus = write_corpus(tmp_path / "corpus", map(Writer, range(3)), 2, 0)

    training.train(tmp_path, [corpus], tmp_path, length=0.0003)

    assert not list(tmp_path.glob("*.pt"))
    assert locate(page, weights=tmp_path / "detector.onnx").shape[1] == 5
    assert penned(page[:200, :333], tmp_path / "stripper.onnx").shape == (200, 333)
    assert chances(page, weights=tmp_path / "triage.onnx").sum() == pytest.approx(1)
    assert turns_to_upright(page, weights=tmp_path / "compass.onnx") in range(4)


@pytest.mark.torch
def test_training_keeps_files_that_it_did_not_make(tmp_path):
    from paraph.training.detector import training

    (tmp_path / "detector.onnx").write_text("someone's model")
    with pytest.raises(ParaphError, match="was kept"):
        training.train(tmp_path, [], tmp_path)
