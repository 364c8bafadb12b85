def test_an_encoded_corpus_stands_in_for_its_source(run, tmp_path):
    (tmp_path / "a.txt").write_text("The dog, the end")
    for _ in range(2):  # the second time, the output lies in the folder already
        assert run("encode", tmp_path, "-o", tmp_path / "a.wvc").code == 0
    assert run("vocab", tmp_path / "a.wvc").out == run("vocab", tmp_path / "a.txt").out != ""


def test_a_bad_output_is_refused_before_reading(run, tmp_path):
    text = tmp_path / "a.wvc"
    text.write_text("text under another name")
    assert "also an input" in run("encode", tmp_path, "-o", text).err
    assert run("encode", text, "-o", tmp_path / "b.bin").err.startswith("Error: The name")
