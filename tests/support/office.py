"""Workbooks, documents and messages, for tests of the readers."""

import docx
import openpyxl
import pytest

from retold.errors import RetoldError


def write_workbook(path, *sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    path.parent.mkdir(parents=True, exist_ok=True)
    book.save(path)
    return path


def write_document(path, paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    path.parent.mkdir(parents=True, exist_ok=True)
    document.save(path)
    return path


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def refusal(function, *arguments, **options):
    with pytest.raises(RetoldError) as caught:
        function(*arguments, **options)
    return caught.value


def lines_of(error):
    return [problem.line for problem in error.problems]
