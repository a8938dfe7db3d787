import json
import struct
import tracemalloc
from xml.etree import ElementTree

import numpy as np
import pytest

import paraph
from paraph import ParaphError, Trace
from paraph.converting import as_csv, as_inkml, as_iso, convert, read_as_trace
from paraph.signature import Mode

# x, y, milliseconds, pressure, stroke
POINTS = [(10, 20, 0, 5, 0), (30, 45, 10, 9, 0), (55, 40, 20, 7, 0), (70, 10, 200, 4, 1), (90, 35, 210, 8, 1)]
STROKES = POINTS[:3], POINTS[3:]
EXPECTED = Trace(*zip(*POINTS, strict=True))
INK = '<ink xmlns="http://www.w3.org/2003/InkML">{}</ink>'


def read(data):
    return read_as_trace(data.encode() if isinstance(data, str) else data)


def table(header, row, between="\n"):
    return between.join([header, *(row.format(*point) for point in POINTS)])


def pad(wrap, *keys):
    return json.dumps([wrap([dict(zip(keys, point, strict=False)) for point in stroke]) for stroke in STROKES])


def channels(*names):
    return "<traceFormat>" + "".join(f'<channel name="{name}"/>' for name in names) + "</traceFormat>"


def iso_record(switch="B", constant=b"", tail=b""):
    """X, Y at twice X's scale, T in ms, a constant DT, F and S."""
    header = b"SDI\0 10\0\xc1\xe0" + b"\x80\x80\x00" + b"\x80\x88\x00" + b"\x80\xcf\xa0" + b"\x04" + constant + b"\0\0"
    rows = [(x + 32768, 2 * y + 32768, t, p, t not in (0, 200)) for x, y, t, p, _ in POINTS]
    return header + b"\0\0\0\0\5" + b"".join(struct.pack(">4H" + switch, *row) for row in rows) + tail


FILES = {
    "signature_pad 2": (pad(list, "x", "y", "time"), "time"),
    "signature_pad 3": (pad(lambda points: {"color": "red", "points": points}, "x", "y", "time"), "time"),
    "signature_pad 5": (pad(lambda points: {"dotSize": 0, "points": points}, "x", "y", "time", "pressure"), "pressure"),
    "jSignature": ('[{"x":[10,30,55],"y":[20,45,40]},{"x":[70,90],"y":[10,35]}]', "shape"),
    "base30": ("data:image/jsignature;base30,akp_kpZ5_2Ek_ap", "shape"),
    "base30 bare": ("akp_kpZ5_2Ek_ap\n", "shape"),
    "base30 pair": ('["image/jsignature;base30","akp_kpZ5_2Ek_ap"]', "shape"),
    "Topaz 0": (
        b"5\r\n2\r\n10 20\r\n30 45\r\n55 40\r\n70 10\r\n90 35\r\n0\r\n3\r\n".hex().upper() + "00" * 34,
        "shape",
    ),
    "Topaz 1": (struct.pack("<4H4b3H2b", 2, 3, 10, 20, 20, 25, 25, -5, 2, 70, 10, 20, 25).hex() + "00" * 34, "shape"),
    "InkML bare": (INK.format("<trace>10 20,30 45,55 40</trace><trace>70 10,90 35</trace>"), "shape"),
    "InkML differences": (
        INK.format(
            channels("T", "X", "Y", "F") + """<traceGroup><trace>0 10 20 5,'10'20'25'4,*"5"-30!7</trace></traceGroup>"""
            '<trace type="penUp">99 0 0 0</trace><trace timeOffset="200">0 #46 10 4,10 90 35 8</trace>'
        ),
        "pressure",
    ),
    "InkML context": (
        INK.format(
            '<definitions><context xml:id="c"><inkSource><traceFormat><channel name="X"/>'
            '<channel name="Y" orientation="-ve"/></traceFormat><sampleRate value="100"/><channelProperties>'
            '<channelProperty channel="X" name="resolution" value="10" units="1/mm"/>'
            '<channelProperty channel="Y" name="resolution" value="200" units="1/cm"/></channelProperties></inkSource>'
            '</context><trace>1 1,500 500</trace><trace xml:id="t" timeOffset="200">70 -20,90 -70</trace></definitions>'
            '<traceGroup contextRef="#c"><trace timeOffset="0">10 -40,30 -90,55 -80</trace>'
            '<traceView traceDataRef="#t"/></traceGroup>'
        ),
        "time",
    ),
    "ISO": (iso_record(), "pressure"),
    "ISO wrapped": (b"\1\2wrapper" + iso_record(tail=b"\0\x20" + bytes(range(32))), "pressure"),
    "ISO straying": (iso_record("H", b"\1\1"), "pressure"),
    "CSV": (table("x,y,t,pressure,stroke\nmm,mm,ms,-,-", "{},{},{},{},{}"), "pressure"),
    "CSV reordered": (table('"Stroke ID","Time (ms)",note,Y_mm,X_mm', 's{4},{2},"a,b",{1},{0}', "\r\n"), "time"),
    "CSV decimal commas": (table("Export\n\nX;Y;T;P;", "{},0;{},0;0,{:03};{};").encode("utf-8-sig"), "pressure"),
    "TSV in UTF-16": (table("x\ty\ttimestamp", "{}\t{}\t1800000000{:03}").encode("utf-16"), "time"),
    "Wacom events": (
        table("EventType;X;Y;T;P", "1;{};{};{};{}").replace("1;70", "3;0;0;90;0\n3;0;0;100;0\n1;70"),
        "pressure",
    ),
    "JSON wrapped": (
        json.dumps({"id": [7], "form": {"signature": json.loads(pad(list, "x", "y", "timestamp"))}}),
        "time",
    ),
    "JSON in a string": (json.dumps({"signature": pad(list, "X", "Y", "t", "force")}), "pressure"),
    "JSON of base30": ('{"signature": "data:image/jsignature;base30,akp_kpZ5_2Ek_ap"}', "shape"),
    "JSON points": (json.dumps({"points": [dict(zip("xyt", point, strict=False)) for point in POINTS]}), "time"),
    "JSON columns": (json.dumps(dict(zip("xytp", zip(*POINTS, strict=True), strict=False))), "pressure"),
    "CSV with dates": (table("x,y,time", "{},{},2026-01-31T09:30:00.{:03}Z"), "time"),
    "CSV with markers": (table("x,y,t", "{},{},{}").replace("\n70", "\n-9999,-9999\n70"), "time"),
    "SVC2004": ("5\n" + "".join(f"{x} {-y} {t} {int(t % 200 > 0)} 0 0 {p}\n" for x, y, t, p, _ in POINTS), "pressure"),
}


def assert_same(trace, expected):
    assert trace.arrays().keys() == expected.arrays().keys()
    for name, values in expected.arrays().items():
        assert trace.arrays()[name] == pytest.approx(values, abs=1e-6), name


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_points(name):
    data, mode = FILES[name]
    assert_same(read(data), EXPECTED.reduced(Mode(mode)))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("name", [name for name, (data, _) in FILES.items() if isinstance(data, str)])
def test_text_as_windows_saves_it(name, encoding):
    text, mode = FILES[name]
    saved = "\r\n".join(["", *text.splitlines(), "", ""]).encode(encoding)
    assert_same(read(saved), EXPECTED.reduced(Mode(mode)))


def test_three_decimals_are_a_fraction_where_both_axes_have_them():
    assert read("x;y\n1,125;2,500\n30,250;40,125").x.tolist() == [1.125, 30.25]


@pytest.mark.parametrize("header", ["", "ABC-001 6\n"])
def test_hwr_drops_hover_and_markers(header):
    trace = read(header + "10 20 5 0 0\n30 45 9 0 0\n40 40 0 0 0\n0 0 -4 0 0\n70 10 4 0 0\n90 35 8 0 0\n")
    assert_same(trace, Trace([10, 30, 70, 90], [-20, -45, -10, -35], [0, 5, 15, 20], [5, 9, 4, 8], [0, 0, 1, 1]))


def test_wacom_starts_are_milliseconds_and_steps_seconds():
    rows = "0,1,1,1000000.000\n0,9,9,1000000.004\n0,5,20,1000000.008\n1,30,9,1000500.000\n1,40,1,1000500.004"
    assert read("idx,SPLINE_X,SPLINE_Y,SENSOR_TIMESTAMP\n" + rows).t == pytest.approx([0, 0.004, 0.008, 0.5, 0.504])


def test_one_long_stroke_label_takes_room_only_once():
    table = f"x,y,stroke\n0,0,{'a' * 50_000}\n" + "".join(f"{n},{n % 50},b\n" for n in range(1000))
    tracemalloc.start()
    try:
        assert read(table).stroke.tolist() == [0] + [1] * 1000
        assert tracemalloc.get_traced_memory()[1] < 100 * len(table)
    finally:
        tracemalloc.stop()


BAD = [
    *((empty, "no_signature", "empty") for empty in ("[]", "0\n", "x,y,t\n", INK.format(""), "00" * 36)),
    ("data:image/jsignature;base30,", "no_signature", "empty"),
    ('[{"points":[{"x":5.2,"y":5,"time":1},{"x":5.9,"y":5.5,"time":9}]}]', "no_signature", "tapped"),
    ('[{"points":[{"x":1,"y":1},{"x":NaN,"y":9}]}]', "unreadable", "x of point 2 of stroke 1"),
    ('[[{"x":1,"y":1,"time":0},{"x":9,"y":9}]]', "unreadable", "time of point 2 of stroke 1 is missing"),
    ('[{"x":[1,20,3],"y":[1,2]}]', "unreadable", "stroke 1 has 3 values of x and 2 of y"),
    ('[{"name":"a"}]', "unreadable", "stroke 1 is not"),
    (FILES["signature_pad 5"][0][:-20], "unreadable", "line 1, column"),
    ('{"image": "data:image/png;base64,AAAA"}', "unreadable", "no points with x and y"),
    (f'{{"a": {FILES["jSignature"][0]}, "b": {FILES["jSignature"][0]}}}', "unreadable", "both 'a' and 'b'"),
    ("[[[1, 2], [30, 40]]]", "unreadable", "point 1 of stroke 1 does not name its x and y"),
    ("x,y,Time\n1,2,1/2/2026 9:30\n30,40,1/2/2026 9:31", "unreadable", "Time on line 2 .* Write milliseconds"),
    ("x,y,pen\n1,2,down\n30,40,aloft", "unreadable", "pen on line 3 is 'aloft'.* Write down, move or up"),
    ("x,y,action\n1,2,5\n9,9,6\n20,9,5\n30,40,8", "unreadable", "action on line 2 .* Write down, move or up"),
    ("x,y,z\n1,2,0\n30,40,310", "unreadable", "column z .* Call it pressure"),
    ("x,y,flag\n1,2,0\n30,40,1", "unreadable", "column flag .* pen_down or pen_up"),
    ("[" * 200_000, "unreadable", "JSON"),
    ("akp_kpZ5_2Ek", "unreadable", "stroke 2"),
    (FILES["Topaz 0"][0][:50], "unreadable", "line 5"),
    (FILES["Topaz 1"][0][:30], "unreadable", "stroke 2"),
    (iso_record()[:-10], "unreadable", "3 of 5 points"),
    (iso_record().replace(b" 10", b"020"), "unreadable", "2007"),
    (INK.format("<trace>1 2,30</trace>"), "unreadable", "point 2 of trace 1"),
    (INK.format("<trace>1 2,30 NaN</trace>"), "unreadable", "point 2 of trace 1"),
    (INK.format("<trace>1 2,30 1e999</trace>"), "unreadable", "point 2 of trace 1"),
    (INK.format("<trace>1 2 3,30 40 5</trace>"), "unreadable", "3 values for 2 channels"),
    (FILES["InkML bare"][0][:-9], "unreadable", "line 1"),
    ('<!DOCTYPE ink [<!ENTITY a "1 1,50 50">]><ink><trace>&a;</trace></ink>', "unreadable", "entities"),
    ("x,y\n1,2\n#N/A,40", "unreadable", "x on line 3"),
    ("x,y\n1,2\n30,nan", "unreadable", "y on line 3"),
    ("x,y,t\n1,2,3\n30,4", "unreadable", "line 3 has 2 values"),
    ("x;y\n900;2\n1,200;40", "unreadable", "line 3 is '1,200'"),
    ("x;y\n1.900;2\n1.200;40", "unreadable", "line 2 is '1.900', which may be a fraction"),
    *(
        (f"x;y\n900;2\n{x};40", "unreadable", "line 3 .* in groups")
        for x in ("1,200.5", "1.200,5", "1\xa0200", "1.200.000")
    ),
    ("x,y,X\n1,2,3\n30,4,5", "unreadable", "two columns for x"),
    ("3\n1 2 0 0\n30 40 10 1\n", "unreadable", "2 of the 3"),
    ("3\n1 2 0 0\n30 40 10\n5 5 20 1", "unreadable", "line 3 has 3 values"),
    ("".join(f"{n} {n * n} {10 * n}\n" for n in range(30)), "unreadable", "no names"),
    ("Dear Sir,\nnothing here.", "unreadable", "pen trace"),
    ("x,y\n" + "1,2\n" * 400_000, "too_large", "100,000"),
    ("999999\n1 2 0 0\n", "too_large", "100,000"),
    ("[[" + '{"x":1,"y":2},' * 100_001, "too_large", "100,000"),
    (INK.format("<trace>" + "1 2," * 100_001 + "</trace>"), "too_large", "100,000"),
]


@pytest.mark.parametrize(("data", "code", "words"), BAD, ids=range(len(BAD)))
def test_bad_files_name_the_cause(data, code, words):
    with pytest.raises(ParaphError, match=words) as caught:
        read(data)
    assert caught.value.code == code


def test_an_external_entity_is_never_read(tmp_path):
    (points := tmp_path / "points.txt").write_text("1 1,50 50")
    with pytest.raises(ParaphError, match="entities"):
        read(f'<!DOCTYPE ink [<!ENTITY a SYSTEM "{points.as_uri()}">]><ink><trace>&a;</trace></ink>')


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", FILES)
def test_mutated_files_give_a_verdict_or_an_error(name, enrolled, fuzz_rounds):
    original, random = FILES[name][0], np.random.default_rng(list(FILES).index(name))
    original = original.encode() if isinstance(original, str) else original
    pieces = [b"", b"0", b"-", b",", b"\n", b" ", b'"', b"9" * 25, b"e400", b"e-300", b"\xff", b"\0", b"null", b"[]"]
    for _ in range(fuzz_rounds):
        data = bytearray(original)
        for start in random.integers(len(data), size=random.integers(1, 3)):
            data[start : start + random.integers(4)] = pieces[random.integers(len(pieces))]
        try:
            verdict = paraph.verify(read(bytes(data)), enrolled)
        except ParaphError:
            continue
        assert np.isfinite(verdict.score)
        assert verdict.decision != "accept"


@pytest.mark.parametrize("mode", ["shape", "time", "pressure"])
@pytest.mark.parametrize("encode", [as_inkml, as_csv])
def test_text_round_trips(signer, encode, mode):
    trace = signer.sign(6).reduced(Mode(mode))
    assert_same(read(encode(trace)), trace)


def test_iso_round_trip_keeps_strokes_dots_and_verdict(signer, enrolled):
    dotted = read(as_iso(Trace([0, 50, 70, 90, 99], [0, 9, 40, 5, 50], np.arange(5) / 50, stroke=[0, 0, 1, 2, 2])))
    assert [np.unique(stroke, axis=0).shape[0] for stroke in dotted.strokes()] == [2, 1, 2]
    before, after = (paraph.verify(source, enrolled) for source in (signer.sign(6), as_iso(signer.sign(6))))
    assert (after.mode, after.score) == ("pressure", pytest.approx(before.score, abs=0.05))


def test_convert_command(command, examples, tmp_path):
    assert command("convert", examples / "traces/genuine.json", tmp_path / "a.svg").returncode == 0
    assert len(ElementTree.parse(tmp_path / "a.svg").getroot()) == len(
        read_as_trace(examples / "traces/genuine.json").strokes()
    )


def test_convert_refuses_pictures_and_unknown_formats(examples, tmp_path):
    with pytest.raises(ParaphError, match=r"genuine\.png: a picture"):
        convert(examples / "genuine.png", tmp_path / "a.inkml")
    with pytest.raises(ParaphError, match="inkml, iso, svg"):
        convert(EXPECTED, tmp_path / "a.doc")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "points", "first"),
    [
        ("iso19794-7/asNEW.sign", 137, (699, 313)),
        ("iso19794-7/newA.sign", 151, (651, 352)),
        ("topaz/uncompressed.hex", 124, (982, 170)),
        ("wacom-csv/ink.csv", 880, (277.1, 183.1)),
        ("inkml/ink1.xml", 623, (32, 635 * 3971.75757 / 5295.24854)),
    ],
)
def test_real_files(corpora, name, points, first):
    trace = read_as_trace(corpora.parent / "samples/traces" / name)
    assert (len(trace.x), trace.x[0], trace.y[0]) == pytest.approx((points, *first), abs=0.05)


def test_convert_keeps_a_file_unless_told_to_replace_it(tmp_path):
    (output := tmp_path / "a.csv").write_text("mine")
    with pytest.raises(paraph.ParaphError, match="was kept"):
        convert(EXPECTED, output)
    assert output.read_text() == "mine"
    convert(EXPECTED, output, overwrite=True)
    assert output.read_bytes() == as_csv(EXPECTED)
