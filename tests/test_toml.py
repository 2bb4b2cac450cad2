import pytest

from netrake import toml


@pytest.mark.parametrize("form", ["{} = 1", "[{}]", "[[{}]]", "a = {{ b = 1, {} = 1 }}"])
@pytest.mark.parametrize("part", ["a", ' "a.\\"b" ', "'a'"])
def test_a_key_of_very_many_parts_is_refused(form, part):
    assert toml.parse(form.format(".".join([part] * 50)))
    with pytest.raises(ValueError, match="over 50 parts"):
        toml.parse(form.format(".".join([part] * 51)))
