title: A course on libraries
seed: CANARY-SEED
time_zone: Europe/London
weeks:
  - name: week01_sklearn
    release: 2020-01-06 09:00
    due: 2020-01-13 23:59
    libraries: [numpy, pandas, scipy, sklearn, matplotlib]
  - name: week02_torch
    release: 2020-01-06 09:00
    due: 2020-01-13 23:59
    libraries: [numpy, torch]
