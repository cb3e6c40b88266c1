"""A LangChain retriever over the lines of a UTF-8 file, whose documents can be replaced by id."""

import argparse
import sys
import uuid
from pathlib import Path

from langchain_core.callbacks import CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from pydantic import Field
from rapidtfidf import BM25Vectorizer, Index

SAMPLE = Path(__file__).parent / "data" / "notices.txt"


class BM25Retriever(BaseRetriever):
    """The index holds no text, so a dict stands for the database that its ids lead back to."""

    index: Index = Field(default_factory=lambda: Index([], BM25Vectorizer(stemmer="english")))
    documents: dict[str, Document] = Field(default_factory=dict)
    k: int = 3

    def add_documents(self, documents: list[Document]) -> None:
        """A document whose id is there already replaces the old one."""
        ids = [each.id or str(uuid.uuid4()) for each in documents]
        self.index.add([each.page_content for each in documents], ids=ids)
        self.documents.update(zip(ids, documents, strict=True))

    def delete(self, ids: list[str]) -> None:
        self.index.remove(ids=ids)
        for id_ in ids:
            del self.documents[id_]

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun
    ) -> list[Document]:
        ids = self.index.search(query, self.k).get("id", ())
        return [document for id_ in ids if (document := self.documents.get(id_))]


def retrieve(query: str, path: Path) -> None:
    lines = path.read_text(encoding="utf-8-sig").removesuffix("\n").split("\n")
    if not any(lines):
        raise ValueError("it has no text")
    retriever = BM25Retriever()
    retriever.add_documents([Document(line, id=f"line {n}") for n, line in enumerate(lines, 1)])
    for document in retriever.invoke(query):
        print(f"{document.id}: {document.page_content}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("query")
    parser.add_argument("file", nargs="?", type=Path, default=SAMPLE)
    args = parser.parse_args()
    try:
        retrieve(args.query, args.file)
    except (OSError, ValueError) as error:
        sys.exit(f"{args.file}: {error}")
