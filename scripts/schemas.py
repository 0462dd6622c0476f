import json
from pathlib import Path

from midrib.jobs.config import SCHEMAS

for name, settings in SCHEMAS.items():
    Path(f"workflow/schemas/{name}.schema.json").write_text(
        json.dumps(settings.model_json_schema(), indent=2) + "\n"
    )
