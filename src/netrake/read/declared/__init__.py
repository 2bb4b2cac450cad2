"""The data that a page declares for machines, in every common format."""

from netrake.read.declared.attributes import read_attributes
from netrake.read.declared.items import Graph, Item
from netrake.read.declared.jsonld import read_jsonld
from netrake.read.declared.microformats import read_microformats
from netrake.read.declared.records import Flattener
from netrake.read.declared.tags import tag_records, tag_sources
from netrake.read.document import Document
from netrake.read.values import Record
from netrake.read.wording import encodable


class Declared:
    """A page's top-level items, with the formats (`sources`) and `types` found among them."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.items: list[Item] = []
        if document.tree.select_one("script, [class], [itemscope], [typeof]"):
            self.items = read_jsonld(document) + read_attributes(document) + read_microformats(document)
        self.graph = Graph(self.items)
        self.sources = [*{item.source: None for item in self.items}, *tag_sources(document)]
        self.types = list({encodable(name): None for item in self.items for name in item.types})

    def records(self) -> list[Record]:
        flattener = Flattener(self._document, self.graph)
        records = [record for item in self.items for record in flattener.records(item) if record.fields]
        return records + tag_records(self._document, flattener.place)


def read_declared(document: Document) -> Declared:
    return Declared(document)
