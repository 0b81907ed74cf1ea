// Runs oidc-provider on loopback, and prints its issuer. See oidc.py.
import { generateKeyPairSync } from "node:crypto";
import { createServer } from "node:http";
import { pathToFileURL } from "node:url";

const [library, redirect] = process.argv.slice(2);
const { Provider } = await import(pathToFileURL(library));
const server = createServer();
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
const issuer = `http://127.0.0.1:${server.address().port}`;

const provider = new Provider(issuer, {
  clients: [{ client_id: "arena", client_secret: "a secret: 100%", redirect_uris: [redirect] }],
  jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
  claims: { email: ["email", "email_verified"] },
  cookies: { keys: ["for tests"] },
  pkce: { required: () => true },
  findAccount: (_, email) => ({ accountId: email, claims: () => ({ sub: email, email, email_verified: true }) }),
  // The library's own pages fetch a font from the internet.
  features: { devInteractions: { enabled: false }, rpInitiatedLogout: { enabled: false } },
  renderError: (context, error) => { context.body = JSON.stringify(error); },
});

async function interact(request, response) {
  const email = new URL(request.url, issuer).searchParams.get("email");
  if (!email) {
    response.setHeader("Content-Type", "text/html");
    return response.end("<form><label>Campus email <input name=email></label><button>Continue</button></form>");
  }
  const grant = new provider.Grant({ accountId: email, clientId: "arena" });
  grant.addOIDCScope("openid email");
  const result = { login: { accountId: email }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}

const answer = provider.callback();
server.on("request", (request, response) =>
  (request.url.startsWith("/interaction/") ? interact : answer)(request, response),
);
console.log(issuer);
