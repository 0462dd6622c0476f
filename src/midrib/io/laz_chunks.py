"""How many points a LAZ file really holds, from its table of chunks."""

from bisect import bisect_left
from pathlib import Path

import laspy
import lazrs

from midrib.io.failures import check_complete


def check_chunks(path: Path, header: laspy.LasHeader, description: bytes) -> None:
    """Refuse a file with fewer points than its header says. At most one chunk is decoded."""
    promised, start, size = header.point_count, header.offset_to_point_data, path.stat().st_size
    vlr = lazrs.LazVlr(description)
    with path.open("rb") as file:
        file.seek(start)
        table_at = int.from_bytes(file.read(8), "little", signed=True)
        if table_at > size - 8 or size < start + 8:
            check_complete(
                promised,
                min(promised * (size - start) // max(table_at - start, 1), promised - 1),
                exact=False,
            )
        file.seek(start)
        *earlier, (last_points, last_bytes) = lazrs.read_chunk_table(file, vlr) or [(0, 0)]
        file.seek(start + 8 + sum(length for _, length in earlier))
        last = file.read(last_bytes)
    before = sum(points for points, _ in earlier)

    def runs_out(points: int) -> bool:
        try:
            decoded = bytearray(points * vlr.item_size())
            lazrs.decompress_points_with_chunk_table(last, description, decoded, [(points, len(last))])
        except lazrs.LazrsError:
            return True
        return False

    needed = min(promised - before, last_points)
    if needed > 0 and runs_out(needed):
        needed = bisect_left(range(1, needed + 1), True, key=runs_out)
    check_complete(promised, before + needed)
