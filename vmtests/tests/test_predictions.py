"""What whatif says of a change, against what the kernel then does."""

import predictions
import pytest
from boots import Boot, on

BOOTS = [
    Boot(f"{kernel}-predictions", predictions.guest_for(kernel), "fentry", predictions.SCRIPT)
    for kernel in predictions.KERNELS
]


@on(BOOTS)
@pytest.mark.parametrize("pair", predictions.pairs(), ids=str)
def test_a_prediction_is_close_to_the_run_that_was_really_made(guest, pair):
    files = guest.result.files
    guess, truth = predictions.predicted(files, pair, "switches"), predictions.measured(files, pair)
    assert predictions.is_close(guess, truth), (guess, truth)
