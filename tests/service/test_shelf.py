"""A Shelf behaves as a dict does, before and after it outgrows memory."""

import tempfile

import pytest

from service.store.shelf import FLUSH_BYTES, Shelf


@pytest.mark.parametrize("is_brief", [True, False])
def test_it_keeps_its_order_when_it_moves_to_disk_midway(is_brief, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    expected = {f"é{number * 37 % 250}": b"small" for number in range(250)}
    shelf = Shelf(is_brief)
    shelf.update(expected)
    seen = []
    for name in shelf:
        seen.append(name)
        shelf[name] = expected[name] = name.encode() * (FLUSH_BYTES // 500)
    assert seen == list(expected)
    assert list(shelf.items()) == list(expected.items())
    shelf.sort()
    assert list(shelf.items()) == sorted(expected.items())
    assert list(tmp_path.iterdir()) == []


def test_only_a_large_one_needs_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    shelf = Shelf()
    shelf["small"] = b"x" * 1000
    assert len(shelf["small"]) == 1000
    with pytest.raises(FileNotFoundError):
        shelf["large"] = b"x" * FLUSH_BYTES
