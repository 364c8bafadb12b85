import json

import pytest

from wordvane import load_model, train
from wordvane.corpus import Corpus
from wordvane.models.items.settings import Recommender


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    rows = [f"{n},{n % 15}-{k},Thing {n % 15}.{k},{n // 100}" for n in range(400) for k in range(3)]
    (folder / "orders.csv").write_text("\n".join(["basket,item,title,day", *rows]), "utf-8")
    corpus = Corpus(folder / "orders.csv", column="item", group_by="basket", where="day<3")
    train(corpus, Recommender(dim=8, epochs=1)).save(folder / "shop.wv")
    return folder / "shop.wv", folder / "orders.csv"


def test_one_basket_gets_named_recommendations(run, shop):
    model, orders = shop
    result = run("recommend", model, "3-0", "new", "--exclude", "3-1", "--names", orders, "--json")
    ((item, score),) = load_model(model).recommend(["3-0"], 1, ["3-1"])
    assert json.loads(result.out)[0] == {"item": item, "score": score, "name": "Thing 3.2"}
    assert "does not know: 'new'" in result.err
    assert "bestsellers" in run("recommend", model, "new").err


def test_a_table_of_baskets_has_the_columns_of_the_training_data(run, shop, tmp_path):
    (carts := tmp_path / "carts.csv").write_text(
        "basket,item\nann,1-0\nbo,2-1\nann,1-2\nbo,2-2\n", "utf-8"
    )
    run("recommend", shop[0], "--baskets", carts, "--top", 1, "-o", tmp_path / "out.csv")
    lines = (tmp_path / "out.csv").read_text("utf-8").replace('"', "").splitlines()
    assert [line.rpartition(",")[0] for line in lines] == [
        "basket,rank,item",
        "ann,1,1-1",
        "bo,1,2-0",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "one or more items"),
        (["1-0", "--column", "item"], "without --baskets"),
        (["1-0", "--name-column", "title"], "without --names"),
    ],
)
def test_options_without_effect_are_refused(run, shop, arguments, message):
    assert message in run("recommend", shop[0], *arguments).err


def test_later_baskets_are_only_those_that_training_never_saw(run, shop):
    result = run("evaluate", *shop, "--baskets", "--later", "day>=2", "--top", 1, "--json")
    (score,) = json.loads(result.out)
    assert (score["total"], score["score"], score["ndcg"]) == (100, 1, 1)
    assert "Left out 100 later baskets" in result.err
    assert "give newer ones" in run("evaluate", *shop, "--baskets", "--later", "day<2").err
    assert "no effect" in run("evaluate", *shop, "--baskets", "--history", 2).err
