"""Write into the package the month names that are tried on a page in an unknown language, from Babel's CLDR tables.

python bench/common_months.py
"""

import json
from collections import defaultdict

from netrake.read.locales import COMMON_MONTHS_FILE, months_of

LANGUAGES = ("de", "fr", "es", "it", "pt", "nl", "pl", "ru", "uk", "tr", "sv", "cs", "id")


def main():
    numbers = defaultdict(set)
    for language in LANGUAGES:
        for name, number in months_of(language).items():
            numbers[name].add(number)
    # A name that means one month in one language and another in the next is left out.
    table = {name: found.pop() for name, found in sorted(numbers.items()) if len(found) == 1}
    COMMON_MONTHS_FILE.write_text(json.dumps(table, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
