# The functions that ../report.smk uses for its inputs and outputs.


def runs_read_by(item, folder):
    return plan.paths(folder, item.load().READS)


def table_of(wildcards):
    return tables_by_scores()[wildcards.name]


def score_file(table, folder):
    name = table.load().SCORES
    return [f"results/{folder}/scores/{name}.csv"] if name else []


def parts_of_report(wildcards):
    tables = [*catalogue.in_report(catalogue.TABLES, wildcards.folder), "claims"]
    figures = list(catalogue.in_report(catalogue.FIGURES, wildcards.folder))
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
