"""Clinical tables, and their joining to slides."""

import json

import numpy as np
import pandas as pd
import pytest

from demarcate.errors import InputConcern, InputError
from demarcate.io.clinical.join import join, patient_outcomes
from demarcate.io.clinical.read import read_clinical
from demarcate.io.clinical.recognise import clinical_questions
from demarcate.io.sample import Clinical, Sample


@pytest.fixture
def read(tmp_path):
    def read(text, name="table.csv", covariates=(), **options):
        (tmp_path / name).write_text(text)
        return read_clinical(Clinical(path=tmp_path / name, **options), (), covariates)

    return read


def outcomes(table):
    return {name: tuple(row) for name, row in patient_outcomes(table).iterrows()}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("patient,time,event\nA,730.5,1\nB,365.25,0", {"time_unit": "days"}),
        ("Our cohort\n\nPatient ID;Survival years;Status\nA;2,0;Dead\nB;1,0;alive", {}),
        ("PATIENT_ID,OS_MONTHS,OS_STATUS\nA,24,1:DECEASED\nB,12,0:LIVING", {}),
        ("case_id,slide_id,survival_months,censorship\nA,a.svs,24,0.0\nB,b.svs,12,1.0", {}),
        ("patient,time,status\nA,2,2\nB,1,1", {"time_unit": "years", "event_value": 2}),
        ("id,FU (months),died\nA,24,TRUE\nB,12,FALSE", {"columns": {"patient": "id", "time": "FU (months)"}}),
        (
            "bcr_patient_barcode,vital_status,OS,OS.time,PFI,PFI.time\nA,Dead,1,730.5,1,9\nB,Alive,0,365.25,1,9",
            {},
        ),
    ],
)
def test_tables_of_the_same_outcomes_read_alike(read, text, options):
    assert outcomes(read(text, **options)) == {"A": (730.5, 1), "B": (365.25, 0)}


@pytest.mark.parametrize(
    ("text", "options", "question"),
    [
        ("patient,days,status\nA,900,1\nB,400,0", {}, "Set event_value"),
        ("patient,days,censored\nA,900,1\nB,400,0", {}, "Set event_value"),
        ("patient,days,event\nA,900,2\nB,400,1", {}, "Set event_value"),
        ("patient,days,event\nA,900,1\nB,400,0", {"event_value": "Dead"}, "never Dead"),
        ("patient,time,event\nA,31.5,1\nB,12,0", {}, "Set time_unit"),
        ("patient,survival_time,event\nA,900,1\nB,400,0", {}, "Set time_unit"),
        ("patient,os_days,os_months,event\nA,900,30,1", {}, "could be os_days or os_months"),
        (
            "patient,OS,OS.time,PFI,PFI.time\nA,1,900,1,300",
            {"columns": {"event": "PFI"}},
            "both time and event",
        ),
        ("patient,days,event\nA,900,1\nA,400,1", {}, "lines 2, 3: patient A has more than one time"),
        ("sample,patient,days,event\na,A,900,1\nb,,400,1", {}, "line 3: the patient is blank"),
        ("patient,days,event\nA,900,1\nB,soon,1", {}, "line 3: days is 'soon'"),
        ("patient,days,event\nA,900,1", {"covariates": ["days"]}, "tells the outcome"),
        ("patient,days,event,type\nA,900,1,LUSC", {"where": {"type": "lusc"}}, "Did you mean LUSC"),
    ],
)
def test_what_is_ambiguous_is_asked_for_by_name(read, text, options, question):
    with pytest.raises(InputError, match=question):
        outcomes(read(text, **options))


def test_gdc_time_is_death_or_else_the_latest_follow_up_in_any_row(read, tmp_path):
    (tmp_path / "follow_up.tsv").write_text(
        "cases.submitter_id\tfollow_ups.days_to_follow_up\nA\t700\nB\t90\n"
    )
    rows = [
        "cases.submitter_id demographic.vital_status demographic.days_to_death "
        "diagnoses.days_to_last_follow_up",
        *("A Alive '-- 100", "B Dead 50 20", "C Alive '-- '--", "C Alive '-- 300", "D Dead '-- 400"),
    ]
    expected = {"A": (700, 0), "B": (50, 1), "C": (300, 0)}
    assert outcomes(read("\n".join(rows).replace(" ", "\t"), "clinical.tsv")) == expected
    case = {
        "submitter_id": "A",
        "demographic": {"vital_status": "Alive", "days_to_death": None},
        "diagnoses": [{"days_to_last_follow_up": 100}],
        "follow_ups": [{"days_to_follow_up": 700}, {"days_to_follow_up": 5}],
    }
    assert outcomes(read(json.dumps([case]), "cases.json")) == {"A": (700, 0)}
    with pytest.raises(InputError, match="not a whole clinical export"):
        read(json.dumps([case])[:-9], "cases.json")


def test_slides_join_the_patient_whose_id_begins_their_name(read):
    table = read(
        "patient,days,event,arm\nP1,900,1,a\nP10,800,0,a\nP1-2,700,1,a\nP3,0,1,a\nP4,500,1,b",
        where={"arm": "a"},
    )
    with pytest.warns(InputConcern):
        cohort = join(
            ["P1_x", "P1.y", "P10", "P1-2-x", "P11", "P3", "P4"], table, unusable={"P10_z": "broken"}
        )
    assert cohort.slides == {"P1": ["P1.y", "P1_x"], "P1-2": ["P1-2-x"], "P10": ["P10"]}
    assert dict(cohort.left_out[["slide", "reason"]].to_numpy()) == {
        "P10_z": "broken",
        "P11": "not in the clinical table",
        "P3": "time is 0 days",
        "P4": "not selected by `where`",
    }


def test_slides_of_one_tcga_barcode_are_one_patient(read):
    table = read("slide,days,event\nTCGA-02-0003-01Z-00-DX1.svs,900,1\nTCGA-02-0003-01Z-00-DX2.svs,900,1")
    slides = ["TCGA-02-0003-01Z-00-DX1.6171b175", "TCGA-02-0003-01Z-00-DX2.c7652d8d"]
    cohort = join(slides, table)
    assert (cohort.slides, cohort.patients["site"].tolist()) == ({"TCGA-02-0003": slides}, ["02"])


def test_a_sample_sheet_gives_outcomes_patients_and_covariates():
    samples = [
        Sample(sample="001", patient="01", time=30, event=1, fold="a", extra={"Stage": "II", "age": "61"}),
        Sample(sample="1.10", patient="01", time=30, event=1, extra={"Stage": "ii", "age": ""}),
        Sample(sample="NO", patient="1", time=9, event=0, fold="b", extra={"Stage": "NA", "age": "70"}),
    ]
    cohort = join(["001", "1.10", "NO"], read_clinical(None, samples, ["stage", "age"]), samples=samples)
    assert cohort.slides == {"01": ["001", "1.10"], "1": ["NO"]}
    assert cohort.patients[["time", "event", "fold"]].to_numpy().tolist() == [[30, 1, "a"], [9, 0, "b"]]
    assert cohort.covariates.fillna("?").to_numpy().tolist() == [["ii", 61], ["?", 70]]


def test_init_learns_what_a_table_leaves_open(tmp_path):
    texts = {"a": "patient,days,event\nA,900,1", "b": "patient,days,status\nA,900,1", "c": "id,x,y\n1,2,3"}
    for name, text in texts.items():
        (tmp_path / f"{name}.csv").write_text(text)
    assert clinical_questions(tmp_path / "a.csv") == []
    assert "event_value" in clinical_questions(tmp_path / "b.csv")[0]
    assert clinical_questions(tmp_path / "c.csv") is None


@pytest.mark.parametrize(
    ("name", "fewest"),
    [
        ("tcga_cdr_lusc_gbm_kirc_brca.tsv.gz", 451),
        ("porpoise_tcga_lusc.csv", 410),
        ("gdc_clinical_lusc_flat.tsv.gz", 445),
        ("gdc_cases_lusc.json.gz", 440),
    ],
)
def test_real_tables_agree_on_lusc(data, name, fewest):
    expected = (
        pd.read_csv(data / "slides/cohorts/tcga_lusc_hipt.survival.tsv", sep="\t")
        .groupby("patient_id")
        .first()
    )
    table = read_clinical(Clinical(path=data / "slides/tables" / name), (), ["age"])
    both = patient_outcomes(table).join(expected.rename(columns={"event": "event_cdr"}), how="inner")
    assert len(both) >= fewest
    assert np.mean(both["event"] == both["event_cdr"]) > 0.99
    assert np.mean(np.abs(both["time"] - both["time_days"]) < 1) > 0.98
    assert 50 < table.covariates["age"].median() < 70


def test_a_gdc_archive_takes_follow_ups_from_its_second_table(data):
    table = read_clinical(Clinical(path=data / "slides/tables/clinical.cohort.2025-08-17.tar.gz"), (), ())
    assert len(table.rows) == 625
    assert table.rows.query("event == 0")["time"].notna().mean() > 0.99
