"""Made-up secrets, built at run time so that nothing in the repository looks like a real one."""

import random
import re
import string

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "h": "0123456789abcdef",
    "u": string.ascii_uppercase + string.digits,
    "l": string.ascii_lowercase + string.digits,
    "d": string.digits,
}
# <a36> is 36 characters of the alphabet "a".
TOKEN_FORMATS = """
AKIA<u16> ASIA<u16> ABSK<a120> ghp_<a36> gho_<a36> ghs_<a36> github_pat_<a22>_<a59> glpat-<a20>
glrt-<a20> xoxb-<d12>-<d12>-<a24> xapp-1-<u11>-<d13>-<h64> sk-ant-api03-<a95> sk-proj-<a100>
sk-svcacct-<a100> sk-or-v1-<h64> sk-<a48> sk_live_<a24> rk_live_<a24> sk_test_51<a60> whsec_<a32>
AIza<a35> GOCSPX-<a28> ya29.<a90> AAAA<a7>:APA91<a135> npm_<a36> pypi-AgE<a90> rubygems_<h48>
oy2<l43> hf_<a34> gsk_<a52> xai-<a80> pplx-<a48> r8_<a37> nvapi-<a64> lsv2_pt_<h32>_<h10>
pcsk_<a6>_<a60> tvly-<a32> SG.<a22>.<a43> key-<h32> <h32>-us14 xkeysib-<h64>-<a16> re_7K<a6>_<a24>
SK<h32> shpat_<h32> sq0atp-<a22> dop_v1_<h64> dapi<h32> dckr_pat_<a27> dp.st.dev.<a43> hvs.<a90>
<a14>.atlasv1.<a67> pul-<h40> HRKU-<a60> nfp_<a36> fo1_<a43> tskey-auth-<a12>-<a32> sbp_<h40>
sb_secret_<a31> pscale_tkn_<a43> lin_api_<a40> ntn_<a46> secret_7<a42> ATATT3<a180> figd_<a40>
PMAK-<h24>-<h34> sntrys_<a120> sntryu_<h64> glsa_<a32>_<h8> NRAK-<u27> phx_<a43> sqp_<h40>
CCIPAT_<a22>_<h40> pat-na1-<h8>-<h4>-<h4>-<h4>-<h12> ops_eyJ<a200> AGE-SECRET-KEY-1<u58>
sk.eyJ<a60>.<a22> <d10>:AA<a33> eyJ<a33>.eyJ<a80>.<a43> <a3>8Q~<a34> pat<a14>.<h64>
MTA<a23>.<a6>.7<a37> https://discord.com/api/webhooks/<d18>/<a68> AccountKey=<a86>==
https://hooks.slack.com/services/T<u10>/B<u10>/<a24>
"""


def made_up(template):
    """Fill in a template, the same way each time."""
    source = random.Random(template)
    return re.sub(
        r"<([a-z])(\d+)>",
        lambda match: "".join(source.choices(ALPHABETS[match[1]], k=int(match[2]))),
        template,
    )


KEY = made_up("<a32>")
PASSWORD = made_up("<l7>9")
ENV = (
    f"# Local settings\nPORT=3000\nDEBUG=true\nAPI_KEY={KEY}\n"
    f"DATABASE_URL=postgres://app:{PASSWORD}@localhost/shop\n"
)
