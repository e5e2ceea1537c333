"""Times imports of generated exports, beside whatstk parsing the same WhatsApp file.

    python benchmarks/import_speed.py [--records 1000000] [--formats whatsapp csv] [--peer-python PATH | --no-peer]

Each run is a process of its own, so that its peak memory is its own. Ours ends when the records are stored and a
search has found some. Without --peer-python, whatstk is installed into a scratch environment. Needs Linux or macOS.
"""

import argparse
import csv
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path
from typing import TextIO

MEASURED = """
import json, resource, sys, time
{setup}
wall, cpu = time.perf_counter(), time.process_time()
{work}
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(json.dumps([records, time.perf_counter() - wall, time.process_time() - cpu, peak]))
"""
OURS = MEASURED.format(
    setup="""from qera_desktop.engine.models.installed import InstalledModels
from qera_desktop.importers import import_paths
from qera_desktop.library import Library
from qera_desktop.search import Search""",
    work="""library = Library(sys.argv[2])
report = import_paths(library, [sys.argv[1]])
search = Search(library, InstalledModels(library.path.parent))
assert not report.failed and search.hits("tomorrow count steps"), report.failed
records = library.count()
library.close()""",
)
PEER = MEASURED.format(
    setup="from whatstk import df_from_whatsapp", work="records = len(df_from_whatsapp(sys.argv[1], max_size=None))"
)

PEOPLE = ["Maya Lind", "Tomás Reyes", "Jonas Weber", "Priya Nair", "Ella Brook", "Kofi Mensah", "Yuki Tanaka"]
COMMON = """I you the to a it and is that we in for on so be have are not but at just can do this with me was what will
my ok yes no going get there think good know now see time like too if all tomorrow today tonight thanks sorry great
should need when how back home work later sounds maybe really weekend dinner meeting running late coffee call"""


def sentences(chance: random.Random) -> Iterator[str]:
    """About nine words each, from 30,000 that follow Zipf's law, as the words of a real chat do."""
    syllables = [a + b for a in [*"bcdfghlmnprstw", "st", "ch", "tr"] for b in [*"aeiou", "an", "er", "in"]]
    endings = ["", "", "", "s", "ed", "ing", "ly"]
    rare = ("".join(chance.choices(syllables, k=chance.randint(2, 3))) + chance.choice(endings) for _ in range(30_000))
    words = [*COMMON.split(), *rare]
    weights = list(accumulate(1 / rank for rank in range(3, len(words) + 3)))
    while True:
        text = " ".join(chance.choices(words, cum_weights=weights, k=1 + int(chance.expovariate(1 / 8))))
        yield text + chance.choice(["", "", "", "", "", ".", "?", "!", " 😂", " 👍"])


def events(count: int) -> Iterator[tuple[datetime, str, str, random.Random]]:
    chance, time = random.Random(1), datetime(2018, 1, 13, 8)
    texts = sentences(chance)
    for _ in range(count):
        time += timedelta(seconds=int(chance.expovariate(1 / 200)))
        text = next(texts) if chance.random() > 0.03 else f"{next(texts)}\n{next(texts)}"
        yield time, chance.choice(PEOPLE), text, chance


def write_whatsapp(out: TextIO, count: int) -> None:
    for time, sender, text, chance in events(count):
        out.write(f"{time:%d/%m/%Y, %H:%M} - {sender}: {text if chance.random() > 0.05 else '<Media omitted>'}\n")


def write_telegram(out: TextIO, count: int) -> None:
    out.write('{"name": "Friends", "type": "private_group", "id": 1, "messages": [\n')
    for number, (time, sender, text, chance) in enumerate(events(count), 1):
        message = {
            "id": number,
            "type": "message",
            "date": time.isoformat(),
            "date_unixtime": str(int(time.replace(tzinfo=UTC).timestamp())),
            "from": sender,
            "from_id": f"user{PEOPLE.index(sender)}",
            "text": text,
            "text_entities": [{"type": "plain", "text": text}],
        }
        if number > 1 and chance.random() < 0.1:
            message["reply_to_message_id"] = number - 1
        out.write(("" if number == 1 else ",\n") + json.dumps(message, ensure_ascii=False))
    out.write("\n]}\n")


def write_csv(out: TextIO, count: int) -> None:
    rows = csv.writer(out, lineterminator="\n")
    rows.writerow(["Date", "Payee", "Category", "Description", "Amount"])
    for time, payee, text, chance in events(count):
        category = chance.choice(["Groceries", "Travel", "Rent", "Eating out"])
        amount = f"{chance.lognormvariate(3, 1.3):,.2f}"
        rows.writerow([f"{time:%d/%m/%Y %H:%M}", payee, category, " ".join(text.split()[:5]), amount])


def write_apple_health(out: TextIO, count: int) -> None:
    out.write('<?xml version="1.0" encoding="UTF-8"?>\n<HealthData locale="en_GB">\n')
    kinds = [("StepCount", "count"), ("HeartRate", "count/min"), ("ActiveEnergyBurned", "kcal")]
    for time, _, _, chance in events(count):
        kind, unit = chance.choice(kinds)
        start, end = (f"{moment:%Y-%m-%d %H:%M:%S} +0100" for moment in (time, time + timedelta(seconds=20)))
        out.write(
            f' <Record type="HKQuantityTypeIdentifier{kind}" sourceName="{chance.choice(["Watch", "iPhone"])}"'
            f' unit="{unit}" creationDate="{end}" startDate="{start}" endDate="{end}"'
            f' value="{chance.randint(1, 180)}"/>\n'
        )
    out.write("</HealthData>\n")


FORMATS: dict[str, tuple[str, Callable[[TextIO, int], None]]] = {
    "whatsapp": ("chat.txt", write_whatsapp),
    "telegram": ("result.json", write_telegram),
    "csv": ("spending.csv", write_csv),
    "apple-health": ("export.xml", write_apple_health),
}


def measure(label: str, python: str, program: str, *arguments: Path) -> float:
    """Prints one row of the table, and returns the seconds."""
    done = subprocess.run([python, "-c", program, *arguments], stdout=subprocess.PIPE, text=True, check=True)
    records, wall, cpu, peak = json.loads(done.stdout.splitlines()[-1])
    print(f"| {label} | {records:,} | {wall:.1f} | {cpu:.1f} | {peak:.0f} |", flush=True)
    return float(wall)


def install_peer(folder: Path) -> str:
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    python = str(folder / "bin" / "python")
    subprocess.run([python, "-m", "pip", "install", "--quiet", "whatstk"], check=True)
    return python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--records", type=int, nargs="+", default=[1_000_000], help="several sizes show the growth")
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=list(FORMATS))
    parser.add_argument("--peer-python", help="a Python that has whatstk")
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        peer = None if options.no_peer else options.peer_python or install_peer(Path(scratch, "peer"))
        print("| Run | Records | Seconds | CPU seconds | Peak MB |\n|---|---|---|---|---|")
        ratios = []
        for count in options.records:
            seconds = {}
            for format in options.formats:
                name, write = FORMATS[format]
                with tempfile.TemporaryDirectory(dir=scratch) as folder:
                    path = Path(folder, name)
                    with path.open("w", encoding="utf-8") as out:
                        write(out, count)
                    seconds[format] = measure(format, sys.executable, OURS, path, Path(folder, "library.db"))
                    if format == "whatsapp" and peer:
                        parsing = measure("whatstk, parsing only", peer, PEER, path)
                        ratios.append(f"{count:,}: whatsapp takes {seconds[format] / parsing:.2f} of whatstk's time")
            if ours := seconds.pop("whatsapp", None):
                ratios += [f"{count:,}: {name} takes {s / ours:.2f} of whatsapp's time" for name, s in seconds.items()]
        print("", *ratios, sep="\n")


if __name__ == "__main__":
    main()
