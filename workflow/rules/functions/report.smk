# The functions that ../report.smk uses for its inputs and outputs.


def runs_read_by(item, folder):
    return plan.paths(folder, item.load().READS)


def table_of(wildcards):
    return next(t for t in catalogue.tables.values() if t.load().SCORES == wildcards.name)


def score_file(table, folder):
    name = table.load().SCORES
    return [f"results/{folder}/scores/{name}.csv"] if name else []


def reference_scores(wildcards):
    names = catalogue.tables_by_scores()
    return expand(rules.aggregate_scores.output, folder="reference", name=names)


def joining_runs(table, folder):
    from lapex.report import reference_rows  # pandas is slow to import

    return reference_rows.paths(plan, folder, table)


def modules_of_report():
    """The modules that the report loads by name."""
    return catalogue.modules("study", "claims", "answers", "findings", "timings", "videos")


def parts_of_report(wildcards):
    tables = [*in_report(catalogue.tables, wildcards.folder), "claims"]
    figures = list(in_report(catalogue.figures, wildcards.folder))
    return [
        *expand(TABLE, stem=tables, **wildcards),
        *expand(FIGURE, stem=figures, **wildcards),
        *expand(rules.render_videos.output, **wildcards),
    ]


def reported(paths, item, suffix):
    """A table's or a figure's files. The one with this suffix is in Snakemake's own report."""
    details = {"category": item.section, "labels": {"Name": item.stem}}
    files = expand(paths, stem=item.stem, allow_missing=True)
    return [report(f, CAPTION, **details) if f.endswith(suffix) else f for f in files]


def check_methods(study, target):
    """An input function that adds no input. It ends the call if `methods=` empties the target."""
    with stopping_on_mistakes():
        if study.is_in_thesis:
            plan.check_thesis_target(target)
    return []
