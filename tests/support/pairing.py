"""Pairing a browser over HTTP, as the page does."""


def ask(server, token, path, body=None, **headers):
    method = "GET" if body is None else "POST"
    return server.client.request(method, path, json=body, headers={"Authorization": f"Bearer {token}", **headers})


def offered(server, token, control=False):
    return ask(server, token, "/api/pairings/offer", {"control": control}).json()["link"].partition("/#pair=")[2]


def paired(server, by=None, control=False, name="Phone"):
    answer = ask(server, offered(server, by or server.token, control), "/api/pair", {"name": name}).json()
    return answer["token"], answer["browser"]["id"]
