/* Clients of clouds, models and databases, and the packages that fetch their credentials. */
#include "engine/lang/python/scan/calls/calls.h"
#include "engine/lang/python/scan/effect.h"
#include "engine/lang/python/scan/own.h"

#define CLIENT .flags = CALL_CLIENT
#define TO(host) .uses = {ARG(CONNECT, BY_KEYWORD, NULL, host)}
#define READS(path) .uses = {ARG(READ, BY_KEYWORD, NULL, path)}
#define TO_NAMED_HOST .uses = {ARG(CONNECT, BY_KEYWORD, "host"), ARG(PORT, BY_KEYWORD, "port")}
#define AWS_SESSIONS "boto3.Session() botocore.session.Session() aioboto3.Session()"

/* Given neither a path nor a stream, dotenv looks for .env. A path that the scan cannot work out
 * may be None. */
static Value default_env_file(Scan *scan, const CallArgs *args)
{
    Value path = args_get(args, 0, "dotenv_path");
    if (path.kind == VALUE_ABSENT && args_get(args, 1, "stream").kind != VALUE_ABSENT)
        return ABSENT;
    VALUE_EACH (one, path)
        if (one->kind != VALUE_TEXT)
            own_use_path(scan, hole_literal(".env"), USE_READ);
    return ABSENT;
}

const CallRow calls_services[] = {
    /* Credentials */
    {"dotenv", "main", .same = "dotenv"},
    {"dotenv",
     "load_dotenv dotenv_values",
     {ARG(READ, 0, "dotenv_path")},
     .fold = default_env_file},
    {"dotenv", "get_key", {ARG(READ, 0, "dotenv_path")}},
    {"dotenv", "find_dotenv", {ARG(PROBE, 0, "filename", ".env")}},
    {"dotenv", "set_key unset_key", {ARG(WRITE, 0, "dotenv_path")}},
    {"decouple", "config", READS(".env"), .fold = environ_get},
    {"decouple", "RepositoryEnv RepositoryIni", {ARG(READ, 0, "source")}},
    {"environ environs", "Env", .gives = "environs.env"},
    {"environs", "env", .fold = environ_get},
    {"environ.Env environs.env", "read_env", {ARG(READ, 0, NULL, ".env")}},
    {"environs.env", "str db", .fold = environ_get},
    {"starlette.config", "Config", {ARG(READ, 0, "env_file")}},
    {"pydantic_settings",
     "SettingsConfigDict",
     {ARG(READ, BY_KEYWORD, "env_file"), ARG(READ, BY_KEYWORD, "secrets_dir")}},
    {"pydantic_settings pydantic pydantic.v1",
     "BaseSettings",
     {ARG(READ, BY_KEYWORD, "_env_file")}},
    {"streamlit", "secrets", .same = "os.environ"},
    {"google.colab.userdata", "get", .fold = environ_get},
    {"keyring keyring.get_keyring()", "get_password get_credential set_password delete_password",
     BREAKS(SECRET_PATH_READ)},
    {"secretstorage", "dbus_init get_default_collection get_all_collections",
     BREAKS(SECRET_PATH_READ)},
    {"browser_cookie3", "load chrome chromium firefox librewolf edge brave opera vivaldi safari",
     BREAKS(SECRET_PATH_READ)},
    {"pykeepass", "PyKeePass", {ARG(READ, 0, "filename")}},
    {"hvac", "Client", CLIENT},

    /* Clouds */
    {"boto3", "session", .same = "boto3"},
    {"boto3", "client", CLIENT},
    {"boto3 " AWS_SESSIONS, "resource create_client", .gives = "boto3.client()"},
    {AWS_SESSIONS, "client", .gives = "boto3.client()"},
    {"botocore.session aiobotocore.session", "get_session", .gives = "botocore.session.Session()"},
    {AWS_SESSIONS, "get_credentials", READS("~/.aws/credentials")},
    {"boto3.client()", "upload_file", {ARG(CONNECT, BY_KEYWORD), ARG(READ, 0, "Filename")}},
    {"boto3.client()", "download_file", {ARG(CONNECT, BY_KEYWORD), ARG(CREATE, 2, "Filename")}},
    {"google.auth", "default", READS("~/.config/gcloud/application_default_credentials.json")},
    {"*",
     "from_service_account_file from_service_account_json from_authorized_user_file "
     "from_client_secrets_file from_json_keyfile_name",
     {ARG(READ, 0, "filename")}},
    {"google.cloud.storage google.cloud.bigquery google.cloud.firestore google.cloud.datastore "
     "google.cloud.logging google.cloud.spanner",
     "Client AsyncClient", CLIENT},
    {"google.cloud.pubsub_v1", "PublisherClient SubscriberClient", CLIENT},
    {"google.cloud.secretmanager", "SecretManagerServiceClient", CLIENT},
    {"googleapiclient.discovery", "build", CLIENT},
    {"firebase_admin.credentials", "Certificate", {ARG(READ, 0, "cert")}},
    {"firebase_admin.firestore", "client", CLIENT},
    {"gspread",
     "service_account",
     {ARG(READ, 0, "filename", "~/.config/gspread/service_account.json")},
     CLIENT},
    {"gspread", "authorize oauth", CLIENT},
    {"azure.identity",
     "DefaultAzureCredential ClientSecretCredential AzureCliCredential ManagedIdentityCredential",
     CLIENT},
    {"azure.storage.blob", "BlobServiceClient ContainerClient BlobClient", CLIENT},
    {"azure.storage.blob.BlobServiceClient azure.storage.blob.ContainerClient "
     "azure.storage.blob.BlobClient",
     "from_connection_string", CLIENT},
    {"azure.keyvault.secrets", "SecretClient", CLIENT},
    {"azure.cosmos", "CosmosClient", {ARG(CONNECT, 0, "url")}},
    {"minio", "Minio", CLIENT},
    {"s3fs gcsfs", "S3FileSystem GCSFileSystem", CLIENT},
    {"docker", "from_env DockerClient APIClient", CLIENT},
    {"docker.DockerClient", "from_env", CLIENT},
    {"kubernetes.config",
     "load_kube_config load_config",
     {ARG(READ, 0, "config_file", "~/.kube/config")}},
    {"kubernetes.config", "load_incluster_config",
     READS("/var/run/secrets/kubernetes.io/serviceaccount/token")},
    {"kubernetes.client",
     "CoreV1Api AppsV1Api BatchV1Api NetworkingV1Api CustomObjectsApi RbacAuthorizationV1Api",
     CLIENT},

    /* Models */
    {"openai", "OpenAI AsyncOpenAI AzureOpenAI AsyncAzureOpenAI Client AsyncClient", CLIENT},
    {"openai.ChatCompletion openai.Completion openai.Embedding openai.Image openai.Moderation "
     "openai.Audio openai.Model openai.chat.completions openai.completions openai.responses "
     "openai.embeddings openai.images openai.moderations openai.models openai.files "
     "openai.audio.transcriptions openai.audio.speech",
     "create acreate parse stream generate list transcribe", TO("api.openai.com:443")},
    {"anthropic", "Anthropic AsyncAnthropic AnthropicBedrock AnthropicVertex Client AsyncClient",
     CLIENT},
    {"google.genai cohere ollama replicate voyageai xai_sdk",
     "Client AsyncClient ClientV2 AsyncClientV2", CLIENT},
    {"google.generativeai vertexai.generative_models", "GenerativeModel", CLIENT},
    {"google.generativeai", "list_models embed_content upload_file", CONNECTS},
    {"groq", "Groq AsyncGroq", CLIENT},
    {"mistralai mistralai.client", "Mistral MistralClient", CLIENT},
    {"together", "Together AsyncTogether", CLIENT},
    {"ollama", "chat generate embed embeddings pull push list show create delete",
     TO("127.0.0.1:11434")},
    {"litellm", "completion acompletion embedding aembedding", CONNECTS},
    {"replicate", "run stream", CONNECTS},
    {"huggingface_hub", "HfApi InferenceClient AsyncInferenceClient", CLIENT},
    {"huggingface_hub",
     "login whoami hf_hub_download snapshot_download upload_file upload_folder create_repo "
     "list_models model_info",
     TO("huggingface.co:443")},
    {"huggingface_hub huggingface_hub.HfFolder", "get_token", READS("~/.cache/huggingface/token")},
    {"langchain_openai langchain_anthropic langchain_google_genai langchain_ollama langchain_groq "
     "langchain_mistralai langchain_aws langchain.chat_models langchain.llms langchain.embeddings "
     "langchain_community.chat_models langchain_community.llms langchain_community.embeddings "
     "llama_index.llms.openai llama_index.llms.anthropic",
     "ChatOpenAI AzureChatOpenAI OpenAI OpenAIEmbeddings ChatAnthropic Anthropic "
     "ChatGoogleGenerativeAI GoogleGenerativeAIEmbeddings ChatOllama Ollama OllamaLLM "
     "OllamaEmbeddings ChatGroq ChatMistralAI ChatBedrock init_chat_model",
     CLIENT},
    {"langchain.document_loaders langchain_community.document_loaders",
     "TextLoader CSVLoader JSONLoader PyPDFLoader",
     {ARG(FETCH, 0, "file_path")}},
    {"langchain.document_loaders langchain_community.document_loaders",
     "DirectoryLoader",
     {ARG(READ, 0, "path")}},
    {"langchain.document_loaders langchain_community.document_loaders",
     "WebBaseLoader",
     {ARG(CONNECT, 0, "web_path")}},
    {"wandb", "init login", CONNECTS},

    /* Databases */
    {"psycopg2 psycopg psycopg.Connection psycopg.AsyncConnection asyncpg aiopg",
     "connect create_pool",
     {ARG(CONNECT, 0, "host"), ARG(PORT, BY_KEYWORD, "port")}},
    {"psycopg2.pool psycopg_pool mysql.connector.pooling",
     "SimpleConnectionPool ThreadedConnectionPool ConnectionPool AsyncConnectionPool "
     "MySQLConnectionPool",
     TO_NAMED_HOST},
    {"pymysql MySQLdb mysql.connector mariadb aiomysql pg8000 pymssql pyodbc oracledb cx_Oracle "
     "snowflake.connector redshift_connector databricks.sql trino.dbapi",
     "connect Connect create_pool", TO_NAMED_HOST},
    {"aiosqlite duckdb", "connect", {ARG(DATABASE, 0, "database")}},
    {"sqlalchemy sqlalchemy.engine sqlalchemy.ext.asyncio sqlmodel",
     "create_engine create_async_engine",
     {ARG(DATABASE, 0, "url")}},
    {"databases", "Database", {ARG(DATABASE, 0, "url")}},
    {"peewee", "SqliteDatabase", {ARG(DATABASE, 0, "database")}},
    {"peewee", "PostgresqlDatabase MySQLDatabase", TO_NAMED_HOST},
    {"tinydb", "TinyDB", {ARG(WRITE, 0, "path")}},
    {"pymongo",
     "MongoClient AsyncMongoClient",
     {ARG(CONNECT, 0, "host", "localhost"), ARG(PORT, 1, "port")}},
    {"pymongo.mongo_client", "MongoClient", .same = "pymongo.MongoClient"},
    {"motor.motor_asyncio", "AsyncIOMotorClient", .same = "pymongo.MongoClient"},
    {"mongoengine", "connect", {ARG(CONNECT, BY_KEYWORD, "host")}},
    {"import", "aioredis valkey", .same = "redis"},
    {"redis", "asyncio client cluster", .same = "redis"},
    {"redis", "Redis StrictRedis RedisCluster Valkey from_url", CLIENT},
    {"redis.Redis redis.StrictRedis redis.Valkey", "from_url", CLIENT},
    {"pymemcache pymemcache.client pymemcache.client.base memcache", "Client", CLIENT},
    {"elasticsearch opensearchpy", "Elasticsearch AsyncElasticsearch OpenSearch", CLIENT},
    {"cassandra.cluster", "Cluster", CLIENT},
    {"neo4j.GraphDatabase neo4j.AsyncGraphDatabase", "driver", CLIENT},
    {"influxdb influxdb_client", "InfluxDBClient", CLIENT},
    {"clickhouse_connect", "get_client", {ARG(CONNECT, BY_KEYWORD, "host")}},
    {"supabase", "create_client", CLIENT},
    {"pinecone", "Pinecone", CLIENT},
    {"chromadb",
     "HttpClient",
     {ARG(CONNECT, 0, "host", "localhost"), ARG(PORT, 1, "port", "8000")}},
    {"chromadb", "PersistentClient", {ARG(WRITE, 0, "path")}},
    {"qdrant_client",
     "QdrantClient",
     {ARG(DATABASE, 0, "location"), ARG(CONNECT, 1, "url"), ARG(CONNECT, BY_KEYWORD, "host")},
     .flags = CALL_OPTIONAL},

    /* Queues and other services */
    {"pika", "BlockingConnection SelectConnection", CONNECTS},
    {"aio_pika nats", "connect connect_robust", {ARG(CONNECT, 0)}},
    {"kafka",
     "KafkaProducer KafkaConsumer KafkaAdminClient",
     {ARG(CONNECT, BY_KEYWORD, "bootstrap_servers")}},
    {"confluent_kafka", "Producer Consumer", CONNECTS},
    {"celery.Celery()", "send_task start worker_main", CONNECTS},
    {"github", "Github", CLIENT},
    {"gitlab", "Gitlab", CLIENT},
    {"jira", "JIRA", {ARG(CONNECT, 0, "server")}},
    {"slack_sdk slack_sdk.webhook slack", "WebClient WebhookClient", CLIENT},
    {"twilio.rest notion_client tweepy", "Client API", CLIENT},
    {"sendgrid", "SendGridAPIClient", CLIENT},
    {"praw", "Reddit", CLIENT},
    {"stripe", "StripeClient", CLIENT},
    {"stripe.Charge stripe.Customer stripe.PaymentIntent stripe.Subscription stripe.Refund "
     "stripe.Invoice stripe.Product stripe.Price stripe.checkout.Session",
     "create retrieve modify list delete cancel", TO("api.stripe.com:443")},
    {"discord.Client() discord.ext.commands.Bot()", "run start login", CONNECTS},
    {"telegram", "Bot", CLIENT},
    {"*", "run_polling infinity_polling", CONNECTS},
    {"sentry_sdk", "init", {ARG(CONNECT, 0, "dsn")}, .flags = CALL_OPTIONAL},
    {0},
};
