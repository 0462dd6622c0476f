# See README.md in this folder. `--config KEY=VALUE` overrides any of these.
data: data
