title: A sample course
seed: CANARY-SEED
time_zone: Europe/London
limits:
  cpu_seconds: 0.5
weeks:
  - name: week01_basics
    title: Basics
    release: 2020-01-06 09:00
    due: 2020-01-13 23:59
