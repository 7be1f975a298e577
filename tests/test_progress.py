from engine.progress import StepCounter, part_of


def test_a_stage_moves_the_whole_from_its_start_to_its_end():
    seen = []
    stage = part_of(lambda *told: seen.append(told), 2, 6, 10, "Testing")
    for done, total in [(0, 0), (1, 4), (4, 4)]:
        stage(done, total)
    assert seen == [(2, 10, "Testing"), (3, 10, "Testing"), (6, 10, "Testing")]


def test_a_counter_reports_the_sum_of_its_steps():
    seen = []
    counter = StepCounter(lambda *told: seen.append(told), 5)
    counter.advance(2)
    counter.advance(3)
    assert seen == [(2, 5), (5, 5)]
