# For clusters without Python 3.11. From the repository's root: conda env create --file envs/midrib.yaml
name: midrib
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  - pip:
      - --requirement requirements.txt
      - --editable ..
