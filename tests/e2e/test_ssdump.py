"""ssdump's views of a real file, and the specification of what it prints."""

import re

from harness import LINK_SS, ROOT, Builder, Shell


def test_views(sh: Shell, build: Builder) -> None:
    for _ in range(2):
        sh.run("ssrun", "-interval", "1ms", build("commands/points.c", LINK_SS))
    files = sh.files()
    lines = sh.run("ssdump", files[0]).stdout.splitlines()
    points = [line for line in lines if r'label="say \"é\"\x1b"' in line]
    assert len(points) == 3
    index, offset = (word[1:] for word in points[0].split()[:2])
    assert sh.run("ssdump", "-i", index, files[0]).stdout == points[0] + "\n"
    assert sh.run("ssdump", "-s", offset, files[0]).stdout == points[0] + "\n"
    assert "no record" in sh.run("ssdump", "-i", 10**9, files[0], status=1).stderr
    assert "chunk offset=" in sh.run("ssdump", "-d", files[0]).stdout
    assert "samples stack=" in sh.run("ssdump", "-D", files[0]).stdout
    assert "000000  01 " in sh.run("ssdump", "-h", "-i", 0, files[0]).stdout
    steady = [re.findall("(?:process|caliper) .*", sh.run("ssdump", "-q", f).stdout) for f in files]
    assert len(steady[0]) == 6 and steady[0] == steady[1]


def test_the_specification_lists_every_record_and_table() -> None:
    manual = "".join(path.read_text() for path in ROOT.glob("docs/reference/file-format*.md"))
    records = "".join(path.read_text() for path in ROOT.glob("format/**/*.h"))
    records = records.replace("\\\n", "")
    (usage,) = re.findall(r"define FORMAT_USAGE_FIELDS\(X\)(.*)", records)
    records = records.replace("FORMAT_USAGE_FIELDS(V)", usage.replace("X(", "V("))
    kinds = {"N": "", "V": "", "T": ":text", "U": ":text", "B": ":bytes"}
    rows = []
    for number, name in re.findall(r"X\((\d+), \w+, (\w+)\)", records):
        (line,) = re.findall(rf"define FORMAT_FIELDS_{name}\(N, V, T, U, B\)(.*)", records)
        fields = [field + kinds[kind] for kind, field in re.findall(r"(\w)\((\w+)\)", line)]
        rows.append((number, name, " ".join(fields)))
    tables = re.split(r"\[FORMAT_TABLE_\w+\] = \{\s*(?=\")", (ROOT / "format/tables.h").read_text())
    for index, table in enumerate(tables[1:]):
        name, *columns = re.findall(r'"(\w+)"', table)
        rows.append((str(index), name, " ".join(columns)))
    assert rows and sorted(rows) == sorted(
        re.findall(r"^\| (\d+) \| `(\w+)` \| `(.*?)` \|", manual, re.M)
    )
