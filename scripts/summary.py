import sys
from pathlib import Path

from midrib.report.summary import summary

print(summary(Path(sys.argv[1])))
