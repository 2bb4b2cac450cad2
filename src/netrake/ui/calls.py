"""All that the page can ask for. Each method hands its arguments to the library."""

import secrets
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

from netrake.assist import advice, fielding, forms, inheriting, mending, overview
from netrake.assist.detached import Order, export_table, launch
from netrake.assist.documents import Documents, Into, Options
from netrake.assist.wording import in_form_words
from netrake.assist.workspace import Workspace, folder_listing, show_folder
from netrake.extras import has_pyarrow
from netrake.fetch.browser.finding import has_screen
from netrake.files.facts import KINDS
from netrake.job import control
from netrake.job.browsing import Query, Screenful, browse
from netrake.job.export import table_named
from netrake.job.folder import Folder
from netrake.job.removal import delete_job
from netrake.read.fields import Field, Fields, load_fields
from netrake.recipes.own import save_engine
from netrake.version import VERSION

Json = dict[str, Any]
Number = Annotated[int, Meta(ge=0, le=10**15)]


class Calls:
    def __init__(self, workspace: Workspace, scratch: Path) -> None:
        self._workspace, self._documents, self._scratch = workspace, Documents(workspace), scratch

    def about(self) -> Json:
        return {
            "version": VERSION,
            "home": str(self._workspace.home),
            "settings": forms.form(self._workspace.defaults),
            "kinds": KINDS,
            "has_screen": has_screen(),
            "has_parquet": has_pyarrow(),
        }

    def folder(self, path: str, with_files: bool) -> Json:
        return folder_listing(path, with_files)

    # Jobs

    def jobs(self) -> list[Json]:
        return overview.glances(self._workspace.jobs())

    def open(self, path: str) -> str:
        return str(self._workspace.open(path).path)

    def stop(self, job: Folder) -> None:
        control.stop(job)

    def resume(self, job: Folder, settings: Json, retry_failed: bool = False) -> None:
        launch(Order("resume", str(job.path), settings, retry_failed))

    def update(self, job: Folder) -> None:
        launch(Order("update", str(job.path)))

    def delete(self, job: Folder, keep_files: bool) -> bool:
        return delete_job(job, keep_files)

    # The wizard and the settings

    def advise(self, values: Json) -> advice.Advice:
        return advice.advise(self._workspace.defaults | values)

    def guess(self, text: str) -> Json:
        return advice.guess(text)

    def problems(self, values: Json) -> dict[str, str]:
        return forms.problems(values)

    def ways_on(self, job: Folder) -> advice.Advice:
        return advice.advise(overview.form_values(job))

    def start(self, values: Json, like: str | None = None) -> str:
        advice.require_answers(values)
        return str(self._workspace.start(values, like=self._workspace.open(like) if like else None).path)

    def inheritance(self, job: Folder, values: Json) -> Json:
        return inheriting.offer(job, forms.filled(values), self._workspace.defaults)

    def settings(self, job: Folder) -> Json:
        return overview.form_values(job)

    def revise(self, job: Folder, values: Json) -> None:
        self._workspace.revise(job, values)

    def save_key(self, name: str, value: str, hosts: list[str]) -> None:
        advice.enter_key(name, value, hosts)

    def save_engine(self, address: str) -> str:
        return save_engine(address).name

    # A run

    def overview(self, job: Folder) -> Json:
        return overview.overview(job)

    def rows(self, job: Folder, query: Query) -> Screenful:
        return browse(job, query)

    def not_taken(self, job: Folder) -> list[Json]:
        return overview.not_taken(job)

    def left_out(self, job: Folder) -> list[Json]:
        return overview.left_out(job)

    def why(self, job: Folder, address: str) -> Json:
        return overview.why(job, address)

    def journal(self, job: Folder) -> Json:
        return overview.journal(job)

    def show_files(self, job: Folder) -> None:
        show_folder(job.path / "files")

    def exclude(self, job: Folder, pattern: str) -> None:
        control.exclude(job, pattern)

    def export(self, job: Folder, query: Query, ending: Literal["xlsx", "csv", "jsonl", "parquet", "warc.gz"]) -> Json:
        """The query's table, or if it has a filter the rows that pass."""
        link, path = self._place(f"{job.path.name.lstrip('.')}-{table_named(query.table)}.{ending}")
        return {"link": link, "notes": list(map(in_form_words, export_table(job, query, path)))}

    # Fields

    def kept_pages(self, job: Folder, text: str) -> list[Json]:
        return fielding.kept_pages(job, text)

    def fields(self, job: Folder) -> Fields:
        return fielding.fields_so_far(job)

    def drawing(self, job: Folder, page: Number) -> Json:
        return fielding.KeptPage(job, page).drawing()

    def preview(self, job: Folder, page: Number, fields: Fields) -> Json:
        return fielding.KeptPage(job, page).preview(fields)

    def field_at(self, job: Folder, page: Number, part: int, rows: str | None, taken: list[str]) -> tuple[str, Field]:
        return fielding.KeptPage(job, page).field_at(part, rows, taken)

    def without_at(self, job: Folder, page: Number, part: int, rows: str | None, field: Field) -> Field:
        return fielding.KeptPage(job, page).without_at(part, rows, field)

    def rows_at(self, job: Folder, page: Number, part: int | None, fields: Fields) -> Fields:
        return fielding.KeptPage(job, page).with_rows_at(part, fields)

    def fields_file(self, fields: Fields) -> str:
        link, path = self._place("fields.toml")
        load_fields(fields).save(path)
        return link

    def apply_fields(self, job: Folder, fields: Fields) -> None:
        fielding.apply_fields(job, fields)

    # The recipe editor

    def recipes(self, job: Folder) -> list[Json]:
        return mending.recipes_of(job)

    def recipe_text(self, job: Folder, name: str) -> str:
        return mending.recipe_text(job, name)

    def rerun(self, job: Folder, text: str, chosen: int | None) -> Json:
        return mending.rerun(job, text, chosen)

    def save_recipe(self, job: Folder, text: str, run_again: bool) -> str:
        path = mending.save_recipe(text)
        if run_again:
            mending.run_again(job, path)
        return str(path)

    # Documents

    def documents(self, found_offset: Number, list_offset: Number) -> Json:
        return self._documents.state(found_offset, list_offset)

    def set_options(self, options: Json) -> None:
        self._documents.set_options(Options.typed(options))

    def add_root(self, target: str) -> None:
        self._documents.add_root(target)

    def crawl_roots(self, into: Into) -> str:
        return str(self._documents.start(into).path)

    def delete_found(self, keys: list[str]) -> None:
        self._documents.delete_found(set(keys))

    def clear_found(self) -> None:
        self._documents.clear_found()

    def move_found(self, keys: list[str] | None) -> None:
        self._documents.move(None if keys is None else set(keys))

    def add_file(self, path: str) -> None:
        self._documents.add_file(path)

    def delete_listed(self, keys: list[Number] | None) -> None:
        self._documents.delete_listed(keys)

    def spreadsheet(self, of: Literal["list", "found"]) -> str:
        link, path = self._place("documents.xlsx")
        self._documents.write_spreadsheet(path, of)
        return link

    def load_list(self) -> int:
        return self._documents.load()

    def _place(self, name: str) -> tuple[str, Path]:
        """For a file that the browser then saves: its link, and where to write it."""
        (self._scratch / (key := secrets.token_hex(8))).mkdir()
        return f"made/{key}", self._scratch / key / name
