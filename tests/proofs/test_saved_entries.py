from plystorm.proofs.saved_entries import MOST_ENTRIES, SavedEntries
from plystorm.scoring.contract import COSTLY_ENTRY
from plystorm.store.contract import MOST_ENTRY_BYTES


def entries_in(saved):
    return list(COSTLY_ENTRY.iter_unpack(b"".join(saved.batches())))


def test_a_full_list_keeps_the_costliest_and_the_latest(tmp_path):
    saved = SavedEntries(tmp_path / "table", "connect4")
    costliest, plain, latest = (
        (name * 22, cost) for name, cost in ((b"c", 30), (b"p", 11), (b"l", 10))
    )
    for entry, count in ((costliest, 1), (plain, MOST_ENTRIES - 1), (latest, 1)):
        saved.add(COSTLY_ENTRY.pack(*entry) * count)
    kept = entries_in(saved)
    assert (kept[0], kept[-1]) == (costliest, latest)
    assert len(kept) < MOST_ENTRIES < MOST_ENTRY_BYTES / COSTLY_ENTRY.size


def test_only_a_whole_file_of_the_same_game_is_used(tmp_path):
    path = tmp_path / "table"
    saved = SavedEntries(path, "connect4")
    saved.add(COSTLY_ENTRY.pack(b"k" * 22, 12))
    saved.save()
    assert entries_in(SavedEntries(path, "connect4")) == [(b"k" * 22, 12)]
    assert entries_in(SavedEntries(path, "connect4:8x5")) == []
    path.write_bytes(path.read_bytes().replace(b"kk", b"kx"))
    assert entries_in(SavedEntries(path, "connect4")) == []


def test_a_file_that_cannot_be_written_is_named_once_and_ends_nothing(tmp_path, caplog):
    (path := tmp_path / "solve.table").mkdir()
    saved = SavedEntries(path, "connect4")
    saved.add(bytes(COSTLY_ENTRY.size))
    saved.save()
    saved.save()
    saved.delete()
    assert caplog.text.count(f"{path} cannot be written") == 1
    assert list(tmp_path.iterdir()) == [path]
