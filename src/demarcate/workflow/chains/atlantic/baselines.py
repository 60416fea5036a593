"""Call the TADs of each chromosome by the insulation score or by TopDom."""

from demarcate.core.progress import progress
from demarcate.io.contacts.band import Band
from demarcate.methods.atlantic.calls import Calls, with_tracks
from demarcate.methods.atlantic.insulation import insulation_tads
from demarcate.methods.atlantic.settings import InsulationSettings, TopDomSettings
from demarcate.methods.atlantic.topdom import topdom_tads
from demarcate.workflow.chains.atlantic.handover import CALLS, read_bands, write_groups
from demarcate.workflow.job import Job


def run(job: Job[InsulationSettings | TopDomSettings]) -> None:
    def call(band: Band) -> Calls:
        if isinstance(job.settings, TopDomSettings):
            return with_tracks(band, topdom_tads(band, job.settings))
        return with_tracks(band, insulation_tads(band, job.settings), job.settings.window)

    bands = progress(read_bands(job.inputs[0]), "Calling chromosomes")
    write_groups(job.out / CALLS, (vars(call(band)) for band in bands))
