import pytest

from kit.sources.error_pages import why_not_evidence
from tests.connections.web import redirect
from tests.sources.conftest import files_of

CALL = "<p>Operator: Please log in to view the slides. " + "Revenue rose by a tenth in the quarter. " * 20
LOGIN_BOX = "<form><input name=user><input type=PASSWORD><button>Go</button></form>"
WALLS = [
    "<title>Sign in to your account</title><p>Welcome back",
    "<title>Login Required</title>",
    "<title>Acme | Session expired</title><p>Start again.",
    "<title>Are you a robot?</title><p>Click the box.",
    f"<title>Acme</title><p>Willkommen zurück{LOGIN_BOX}",
    f"<title>Acme</title><style>{'a{top:0}' * 20_000}</style>{LOGIN_BOX}",
    "<title>Acme</title><p>Un instant<div class='g-recaptcha'></div>",
    f"<title>Q4 call</title>{CALL}<p><a href=/join>Subscribe</a> to continue reading.",
    f"<title>Q4 call</title>{CALL}<p>This transcript is for premium subscribers. <button>Join</button>",
    "<title>Acme</title><p>We and our partners use cookies to show ads.<button>Accept all</button>",
    "<title>Acme</title><div id=root></div><script src=app.js></script>",
    "<meta http-equiv=Refresh content='0; URL=/x'><p>One moment",
    "<title>Inline XBRL Viewer</title><p>Menu",
    "<title>Session Timeout</title><p>You were idle for too long.",
    "<title>Access to this page has been denied</title><p>Reference 1234.",
    "<title>Security check</title><p>Solve the puzzle.<button>Verify</button>",
    "<title>Investor Portal: Log in</title><p>Use your firm's account.",
    "<title>Making sure you're not a bot!</title><p>Calculating",
    "Your session has expired. Please log in again.",
]
DOCUMENTS = [
    CALL,
    CALL[3:],
    f"<header>{LOGIN_BOX}</header>{CALL}<script src=recaptcha.js></script>",
    f"<h1>Sign in</h1>{LOGIN_BOX}{CALL * 6}",
    f"{CALL}<div>We use cookies. <button>Accept all</button></div>",
    "<title>Subscriber growth</title><p>The new plan is available to subscribers. <a href=/>Home</a>",
    "<p>Sales of cookies rose. Our robot packs the cookies. <a href=/>Home</a><script>a</script>",
    "<title>Acme launches a faster login</title><p>It ships in May. <a href=/>Home</a>",
    "<title>Appeal denied</title><p>The court ruled on Monday.",
    "<title>Slides</title><img src=1.jpg><script>a</script>",
]


@pytest.mark.parametrize("page", WALLS, ids=range(len(WALLS)))
def test_a_wall_is_not_evidence(page):
    assert why_not_evidence("call.htm", page.encode(), from_edgar=False)


@pytest.mark.parametrize("page", DOCUMENTS, ids=range(len(DOCUMENTS)))
def test_a_document_that_resembles_a_wall_is_evidence(page):
    assert why_not_evidence("call.htm", page.encode(), from_edgar=False) is None


def test_a_filers_notice_may_ask_shareholders_to_log_in():
    notice = b"<p>Please log in to view the proxy materials.<p>Your password is on the card."
    assert why_not_evidence("DEFA14A/2025-04-01.htm", notice, from_edgar=True) is None


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("good", "later"),
    [
        (CALL, WALLS[0].encode()),
        (CALL, b"<html><p>Bitte melden Sie sich an."),
        (CALL[3:], b"<html><p>" + b"Willkommen bei Acme. " * 100),
        (CALL, redirect("/account/login?next=call")),
        (CALL, redirect("/")),
    ],
    ids=["sign-in", "little text", "another kind", "redirect to sign-in", "redirect home"],
)
async def test_force_keeps_good_evidence(client, web, manifest, good, later):
    revised = good.replace("tenth", "fifth").encode()
    web.routes.update({"/call": [good.encode(), later, revised], "*": b"<p>" + b"About Acme. " * 100})
    manifest(f"[sources.urls]\nurls.BRK.B = '{web.url}/call'")
    await client.gather("BRK.B")
    before = await files_of(client)
    run = await client.gather("BRK.B", source="urls", force=True)
    assert run[0].failed == 1 and await files_of(client) == before
    assert (await client.gather("BRK.B", source="urls", force=True))[0].replaced == 1
