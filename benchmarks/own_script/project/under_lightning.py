"""Graph classification under PyTorch Lightning, with a validation pass, a metric and a checkpoint."""

import pytorch_lightning as pl
import torch
from torch_geometric.datasets import TUDataset
from torch_geometric.loader import DataLoader
from torch_geometric.nn import GraphSAGE, global_mean_pool
from torchmetrics import Accuracy


class Classifier(pl.LightningModule):
    def __init__(self):
        super().__init__()
        self.gnn, self.head = GraphSAGE(-1, 16, 2, dropout=0.5), torch.nn.Linear(16, 4)
        self.accuracy = Accuracy(task="multiclass", num_classes=4)

    def scores(self, batch):
        return self.head(global_mean_pool(self.gnn(batch.x, batch.edge_index), batch.batch))

    def training_step(self, batch, _):
        return torch.nn.functional.cross_entropy(self.scores(batch), batch.y)

    def validation_step(self, batch, _):
        self.log("accuracy", self.accuracy(self.scores(batch), batch.y), batch_size=len(batch))

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters())


dataset = TUDataset().shuffle()
loaders = DataLoader(dataset[20:], 30, shuffle=True), DataLoader(dataset[:20], 10)
pl.Trainer(max_epochs=50, accelerator="cpu").fit(Classifier(), *loaders)
