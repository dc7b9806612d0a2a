"""A hash table from spellings to word ids that many threads read while one adds to it.

`slots` holds positions in `pool` (0 is empty). An entry there is a header, `length << 32 | id`, then the spelling
in zero-padded 64-bit words. `entries[id]` is the position of the word's own spelling; other spellings of it, such as
a capital Ż, are further entries with the same id.
"""

import numpy as np

from .intrinsics import load_acquire, load_word, prefetch, store_release
from .jit import Array, kernel, step

MISSING = 0xFFFFFFFF
RECENT_ROWS = 1 << 15
_STRIP = 512
_BYTE_MASKS = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_HIGH_BITS = np.uint64(0x8080808080808080)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@step
def mix(state: np.uint64, value: int) -> np.uint64:
    """Fold a value into a hash. The high bits are the good ones."""
    product = (state ^ np.uint64(value)) * _MIXER
    return product ^ (product >> np.uint64(32))


@step
def slot_of(hashed: np.uint64, slots: int) -> int:
    return np.int64(((hashed >> np.uint64(32)) * np.uint64(slots)) >> np.uint64(32))


@step
def _keep_bytes(word: np.uint64, count: int) -> np.uint64:
    return word & _BYTE_MASKS[np.uint64(min(max(count, 0), 8))]


@step
def _piece(text: Array, at: int, left: int, fold: bool) -> np.uint64:
    """Up to eight bytes of a token, with A-Z in lower case if `fold`."""
    word = _keep_bytes(load_word(text, at), left)
    low = word & ~_HIGH_BITS
    capitals = (low + np.uint64(0x3F3F3F3F3F3F3F3F)) & ~(low + np.uint64(0x2525252525252525)) & ~word & _HIGH_BITS
    return word | (capitals >> np.uint64(2)) if fold else word


@step
def _home(text: Array, start: int, size: int, fold: bool, slots: Array) -> int:
    first, second = _piece(text, start, size, fold), _piece(text, start + 8, size - 8, fold)
    hashed = mix(first * _MIXER, second >> np.uint64(32) | second << np.uint64(32))
    for at in range(16, size, 8):
        hashed = mix(hashed, _piece(text, start + at, size - at, fold))
    return slot_of(mix(hashed, 0), len(slots))


@step
def _probe(text: Array, start: int, size: int, fold: bool, slots: Array, pool: Array, slot: int) -> tuple[int, int]:
    """From the token's home, its slot and entry; the entry is 0 where the slot is still free."""
    first, second = _piece(text, start, size, fold), _piece(text, start + 8, size - 8, fold)
    while True:
        entry = np.int64(load_acquire(slots, slot))
        if entry == 0:
            return slot, 0
        differs = (pool[entry] >> np.uint64(32)) ^ np.uint64(size)
        differs |= (_keep_bytes(pool[entry + 1], size) ^ first) | (_keep_bytes(pool[entry + 2], size - 8) ^ second)
        if differs == 0:
            for at in range(16, size, 8):
                differs |= pool[entry + 1 + at // 8] ^ _piece(text, start + at, size - at, fold)
            if differs == 0:
                return slot, entry
        slot = slot + 1 if slot + 1 < len(slots) else 0


@step
def _recent_key(text: Array, start: int, size: int, rows: int) -> tuple[np.uint64, np.uint64, np.uint64]:
    """A short token's row in `recent`; as written, its first eight bytes, and its next three with its length."""
    first = _keep_bytes(load_word(text, start), size)
    rest = _keep_bytes(load_word(text, start + 8), size - 8) << np.uint64(40) | np.uint64(min(size + 1, 255) << 32)
    return (first ^ rest) * _MIXER >> np.uint64(48) & np.uint64(rows - 1), first, rest


@kernel
def look_up(
    text: Array, starts: Array, ends: Array, fold: bool, slots: Array, pool: Array, recent: Array, ids: Array
) -> Array:  # fmt: skip
    """Write each token's id, and return the indices of those that are MISSING.

    `recent` is this thread's own cache of short words, which answers most tokens without a branch.
    """
    missing, waiting = np.empty(len(starts), np.int32), np.empty(_STRIP, np.uint64)
    homes, count = np.empty(_STRIP, np.int64), 0
    for strip in range(0, len(starts), _STRIP):
        misses = np.uint64(0)
        for i in range(np.uint64(strip), np.uint64(min(strip + _STRIP, len(starts)))):
            row, first, rest = _recent_key(text, np.int64(starts[i]), ends[i] - starts[i], len(recent))
            ids[i], waiting[misses] = recent[row, 1], i
            misses += np.uint64((recent[row, 0] ^ first) | (recent[row, 1] ^ rest) >> np.uint64(32) != 0)
        # The rest are rare words, far out in memory. Their two fetches each are started early, to overlap.
        for k in range(misses):
            homes[k] = _home(text, np.int64(starts[waiting[k]]), ends[waiting[k]] - starts[waiting[k]], fold, slots)
            prefetch(slots, homes[k])
        for k in range(misses):
            prefetch(pool, slots[homes[k]])
        for k in range(misses):
            i = waiting[k]
            start, size = np.int64(starts[i]), ends[i] - starts[i]
            ids[i] = np.uint32(pool[_probe(text, start, size, fold, slots, pool, homes[k])[1]])
            if ids[i] == MISSING:
                missing[count] = i
                count += 1
            elif size <= 11:
                row, first, rest = _recent_key(text, start, size, len(recent))
                recent[row, 0], recent[row, 1] = first, rest | ids[i]
    return missing[:count]


@kernel
def insert(
    text: Array, starts: Array, ends: Array, fold: bool, slots: Array, pool: Array, entries: Array, used: Array,
    defer: bool,
) -> tuple[Array, Array]:  # fmt: skip
    """Add tokens, and return each one's entry and the indices of new ones that still need an id.

    With `defer`, those are the spellings beyond ASCII, which only the caller can fold.
    `used` counts the pool's words, the ids and the slots in use. The caller makes room first.
    """
    found = np.empty(len(starts), np.int64)
    deferred = np.empty(len(starts), np.int64)
    count = 0
    for i in range(len(starts)):
        start = np.int64(starts[i])
        size = ends[i] - start
        slot, entry = _probe(text, start, size, fold, slots, pool, _home(text, start, size, fold, slots))
        if entry == 0:
            entry = used[0]
            seen = np.uint64(0)
            for at in range(0, size, 8):
                pool[entry + 1 + at // 8] = _piece(text, start + at, size - at, fold)
                seen |= pool[entry + 1 + at // 8]
            if defer and seen & _HIGH_BITS:
                pool[entry] = size << 32 | MISSING
                deferred[count] = i
                count += 1
            else:
                pool[entry] = size << 32 | used[1]
                entries[used[1]] = entry
                used[1] += 1
            used[0] += 1 + (size + 7) // 8
            used[2] += 1
            store_release(slots, slot, entry)
        found[i] = entry
    return found, deferred[:count]


@kernel
def rehash(pool_bytes: Array, pool: Array, used: int, slots: Array) -> None:
    """Enter every spelling of the pool into empty slots."""
    entry = 1
    while entry < used:
        size = np.int64(pool[entry] >> np.uint64(32))
        home = _home(pool_bytes, 8 * entry + 8, size, False, slots)
        slots[_probe(pool_bytes, 8 * entry + 8, size, False, slots, pool, home)[0]] = entry
        entry += 1 + (size + 7) // 8


@step
def spelling_hash(pool: Array, entry: int) -> np.uint64:
    size = np.int64(pool[entry] >> np.uint64(32))
    hashed = np.uint64(size)
    for k in range((size + 7) // 8):
        hashed = mix(mix(hashed, pool[entry + 1 + k]), k)
    return hashed


@kernel
def spelling_hashes(pool: Array, entries: Array) -> Array:
    """A name for each word that, unlike its id, is the same in every run."""
    hashes = np.empty(len(entries), np.uint64)
    for i in range(len(entries)):
        hashes[i] = spelling_hash(pool, np.int64(entries[i]))
    return hashes


@kernel
def add_counts(counts: Array, ids: Array) -> None:
    for word in ids:
        counts[word] += 1
