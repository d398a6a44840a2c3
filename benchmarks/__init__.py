"""kote beside its peers. `python -m benchmarks --help` lists the suites; `make bench` runs one.

Most suites are one file in `suites/` that defines `SUITE`: its data and its questions.

suite           what a suite is made of, and where its data is kept
contest         runs a suite: every engine on every shape of its data
engines         how each engine is asked a question
environments    the Python that each library runs in
worker          times one engine on one shape, in a process of its own
exchange        carries an answer out of that process
answers         checks it
results         the measurements, the leads that follow from them, and saved runs
report, charts  those as Markdown and as SVG

A suite that measures something else is a module of its own, named in `__main__.PROGRAMS`.
"""
