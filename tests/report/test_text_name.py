import wordvane
from wordvane import SkipGram


def test_a_trained_model_names_its_text_but_not_the_place(write, tmp_path):
    (tmp_path / "letters.txt").write_text("the dog and the cat\n" * 30, "utf-8")
    model = wordvane.train(tmp_path / "letters.txt", SkipGram(dim=4, epochs=1))
    page, _ = write(model)
    assert "from letters.txt (30 documents and 150 tokens)" in page
    assert tmp_path.name not in page + str(model.facts())
