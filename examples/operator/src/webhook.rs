//! The conversion webhook: `greeting-webhook ADDRESS CERTIFICATE KEY`, with the last two in PEM.

use std::error::Error;
use std::sync::Arc;

use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use kube::core::Status;
use kube::core::conversion::{ConversionRequest, ConversionResponse};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::ring;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

async fn review(request: Request<Incoming>) -> Fallible<Response<String>> {
    let body = request.into_body().collect().await?.to_bytes();
    let mut request = ConversionRequest::from_review(serde_json::from_slice(&body)?)?;

    let objects = std::mem::take(&mut request.objects).into_iter();
    let converted =
        objects.map(|object| greeting_operator::convert(object, &request.desired_api_version));
    let response = match converted.collect() {
        Ok(objects) => ConversionResponse::for_request(request).success(objects),
        Err(error) => {
            let status = Status::failure(&error.to_string(), "ConversionFailed");
            ConversionResponse::for_request(request).failure(status)
        }
    };
    let body = serde_json::to_string(&response.into_review())?;
    Ok(Response::builder().header("content-type", "application/json").body(body)?)
}

async fn serve(tls: TlsAcceptor, stream: TcpStream) -> Fallible<()> {
    let stream = TokioIo::new(tls.accept(stream).await?);
    Ok(http1::Builder::new().serve_connection(stream, service_fn(review)).await?)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Fallible<()> {
    let [_, address, certificate, key] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: greeting-webhook ADDRESS CERTIFICATE KEY".into());
    };
    let chain = CertificateDer::pem_file_iter(certificate)?.collect::<Result<_, _>>()?;
    #[expect(
        deprecated,
        reason = "the controller uses ring too, and it builds with no further tool"
    )]
    let provider = Arc::new(ring::default_provider());
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_no_client_auth();
    let tls = TlsAcceptor::from(Arc::new(
        config.with_single_cert(chain, PrivateKeyDer::from_pem_file(key)?)?,
    ));

    let listener = TcpListener::bind(address).await?;
    loop {
        let connection = serve(tls.clone(), listener.accept().await?.0);
        tokio::spawn(async { connection.await.unwrap_or_else(|error| eprintln!("{error}")) });
    }
}
