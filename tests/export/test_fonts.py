from io import BytesIO

from fontTools.ttLib import TTFont

from engine.export import images


def test_four_languages_and_emoji_can_be_drawn_but_a_hieroglyph_cannot():
    assert all(map(images.drawable, "噁恶𠮷ㄅきｷ働ệữĐ🤮🐷🏿"))
    assert not images.drawable("\U00013000")


def test_subsets_hold_just_the_characters_in_the_regions_own_face():
    faces = [TTFont(BytesIO(file)) for file in images.subsets("ж🐷骨", "ja")]
    assert [face["name"].getDebugName(1) for face in faces] == ["Noto Sans", "OpenMoji", "Noto Sans CJK JP"]
    assert {chr(code) for face in faces for code in face.getBestCmap()} == set("ж🐷骨")
