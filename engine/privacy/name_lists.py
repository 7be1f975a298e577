"""Model-written lists of common names, folded as text is. Vietnamese ones are in `engine.text.lang.vi`."""

from engine.text import fold

# Each entry is a given name and what it is shortened to.
_ENGLISH = """
aaron, abigail abby abbie, adam, ahmed, aidan, aisha, alexander alex xander, alexandra alex lexi, alexis lexi,
alfie, alice, alicia, allison ally allie, alyssa, amanda mandy, amelia millie, amy, andrew andy, angela angie,
anna annie, anthony tony, archie, arjun, ashley ash, ava, benjamin ben benji, bethany beth, blake, bradley brad,
brandon, brian, brianna bri, brittany britt, brooke, caitlin, caleb, callum cal, cameron cam, carlos, caroline,
catherine cathy kate katie, charles charlie, charlotte charlie lottie, chloe, christina chrissy tina,
christopher chris, claire, cody, connor, courtney, daniel dan danny, danielle dani, darren, david dave, diego,
dominic dom, dylan, edward ed eddie, eleanor ellie, elijah eli, elizabeth liz lizzie beth eliza, ella, elliot,
emily emmy, emma, eric, erin, ethan, evan, evelyn evie, fatima, finley finn, florence flo, frederick fred freddie,
freya, gabriel gabe, gabriella gabby, gemma, george, georgia georgie, gregory greg, hailey, hannah, harrison harry,
harvey, hassan, helen, henry, ian, imogen immy, isaac, isabella bella izzy, isabelle izzy, isla, jackson,
jacob jake, james jamie jim jimmy, jasmine jas jaz, jason, jayden, jeffrey jeff, jennifer jen jenny, jeremy,
jessica jess jessie, joanna, john johnny, jonathan jon jonny, joseph joe joey, joshua josh, juan, julia, justin,
karen, katherine kathy kate katie kat, kayla, keira, kelly, kenneth kenny, kevin kev, kieran, kimberly, kyle,
laura, lauren, layla, leah, leo, lewis, liam, lily, lisa, logan, louis louie, lucas, lucy, luis, luke, lydia,
madison maddie maddy, madeleine maddie maddy, maisie, marcus, margaret maggie, maria, mary, mason, matilda tilly,
matthew matt matty, maya, megan meg, melissa mel, mia, michael mike mikey, michelle, mohammed mo, molly, morgan,
muhammad mo, naomi, natalie nat, natasha tash tasha, nathan nate, nicholas nick nicky, nicole nikki, noah,
oliver ollie olly, olivia liv livvy, omar, owen, paige, patrick paddy, paul, peter pete, philip phil, phoebe,
priya, rachel rach, rebecca becky becca, reece, richard richie ricky, riley, robert rob robbie bobby, rosie, ryan,
samantha sam sammy, samuel sam sammy, sarah, scarlett, scott, sean, sebastian seb, shannon, simon, sofia,
sophia soph, sophie soph, stephanie steph, stephen steve, steven steve, theodore theo, thomas tom tommy,
timothy tim timmy, toby, tyler, vanessa, victoria vicky tori, william will billy, yusuf, zachary zach zack, zara,
zoe
"""
NICKNAMES = {name: short for name, *short in map(str.split, _ENGLISH.split(","))}
# Also words, in English or in Vietnamese chat, so only a capital makes them names.
WORDLIKE_NAMES = frozenset(
    """ally amber ash bill brad cal cam chase daisy dan dom ed faith frank grace holly hope hunter ivy jack jade
    jas ken kim leo mark mason max mia mo nat nick poppy rob rose ruby sam summer theo tim will""".split()  # noqa: SIM905
)
ENGLISH_NAMES = frozenset(_ENGLISH.replace(",", " ").split()) | WORDLIKE_NAMES
# At the start of a sentence these are more often the word than the name.
OPENING_WORDS = frozenset(
    """bill chase dan hope mark summer theo bảo cao chiến chính công dân danh đại đăng định đông gia hoàn lợi mai
    mạnh mỹ nghi nghĩa nguyên nhân nhật như phát quốc quyền sang sinh tài tâm thái thanh thành thắng thi thiên thơ
    thu thương tiến tình toàn triệu trung trường văn việt yên""".split()  # noqa: SIM905
)

# The first kind seldom ends or begins another word.
PLAIN_SURNAMES = (
    "王李刘陈杨赵吴徐孙朱郭郑宋邓冯曹彭萧董潘袁蔡蒋杜魏吕卢姚沈锺崔谭汪廖韦贾邹孟邱侯尹薛阎郝龚邵詹柯翁阮林"
)
CHINESE_SURNAMES = (
    PLAIN_SURNAMES
    + "张黄周马胡何高罗梁谢唐许韩曾肖田余于叶程苏丁任钟姜陆范石金夏傅方熊白秦江段雷龙黎史陶贺毛顾万钱戴严莫孔常汤赖武"
    + "康施洪庄简游颜温纪连欧卓涂古"
)
# Characters of given names. The first kind seldom stands beside another in a word.
PLAIN_GIVEN = (
    "婷雯珊琪萱涵妤颖瑜蓉筱轩睿玮昊皓梓璇琳倩莹妍彤芸芷茹菁霖奕鑫俐昱宥钧媛姗茜璐曦熙楠怡娜娟嫣桐豪翰廷宇"
    "浩杰欣彦柏晴佩鹏斌岚棠钰毓辰祐淑"
)
CHINESE_GIVEN = PLAIN_GIVEN + (
    "伟芳敏静丽强磊军洋勇艳涛明超秀霞刚桂英华玉萍红玲芬燕彬辉凯健俊帆旭宁龙雅君佳慧惠美诗思嘉家志宏冠承恩"
    "哲铭宗建文德庆荣昌瑞祥泽博晨子紫语馨悦瑶雪梦洁丹晓小菲薇蕾郁羽翔鸿毅诚贤然逸峰锋坤阳伶仪贞如心宜育品"
    "庭威信仁智维伦纬佑雨若依珍琴凤梅兰莉婉航凡振永"
)

JAPANESE_SURNAMES = fold(
    """佐藤 鈴木 高橋 田中 伊藤 渡辺 渡邊 山本 中村 小林 加藤 吉田 山田 佐々木 山口 松本 井上 木村 斎藤 斉藤 清水
    山崎 池田 橋本 阿部 石川 山下 中島 石井 小川 前田 岡田 長谷川 藤田 後藤 近藤 村上 遠藤 青木 坂本 福田 太田
    西村 藤井 金子 岡本 藤原 三浦 中野 中川 原田 松田 竹内 小野 田村 中山 和田 石田 森田 上田 内田 柴田 酒井
    宮崎 横山 高木 安藤 宮本 大野 小島 工藤 谷口 今井 高田 丸山 増田 杉山 村田 大塚 小山 平野 藤本 河野 上野
    野口 武田 松井 菅原 木下 久保 佐野 野村 松尾 菊地 杉本"""
).split()
JAPANESE_GIVEN = fold(
    "子美花菜奈香愛優結衣咲希桜凛葵陽莉彩乃里恵真麻由佳紗沙千七海理玲音心芽杏萌遥琴"
    "太郎介輔斗翔大樹也哉人真悠颯蓮健拓直和雄一平司輝希隼亮涼航海陸湊翼誠"
)
