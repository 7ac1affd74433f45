package hadrons

import "github.com/weft-hpc/weft/flow"

// Register gives the modules their names in Hadrons.
func Register(r *flow.Registry) {
	flow.Register[UnitGauge](r, "MGauge::Unit")
	flow.Register[RandomGauge](r, "MGauge::Random")
	flow.Register[StoutSmearing](r, "MGauge::StoutSmearing")
	flow.Register[LoadNersc](r, "MIO::LoadNersc")
	flow.Register[GaugeSinglePrecisionCast](r, "MUtilities::GaugeSinglePrecisionCast")
	flow.Register[ConstantMomentum](r, "MUtilities::Momentum")

	flow.Register[Wilson](r, "MAction::Wilson")
	flow.Register[WilsonF](r, "MAction::WilsonF")
	flow.Register[WilsonClover](r, "MAction::WilsonClover")
	flow.Register[WilsonCloverF](r, "MAction::WilsonCloverF")
	flow.Register[DWF](r, "MAction::DWF")
	flow.Register[DWFF](r, "MAction::DWFF")
	flow.Register[MobiusDWF](r, "MAction::MobiusDWF")
	flow.Register[MobiusDWFF](r, "MAction::MobiusDWFF")
	flow.Register[ScaledDWF](r, "MAction::ScaledDWF")
	flow.Register[ScaledDWFF](r, "MAction::ScaledDWFF")

	flow.Register[RBPrecCG](r, "MSolver::RBPrecCG")
	flow.Register[RBPrecCGNoFail](r, "MSolver::RBPrecCGNoFail")
	flow.Register[MixedPrecisionRBPrecCG](r, "MSolver::MixedPrecisionRBPrecCG")

	flow.Register[PointSource](r, "MSource::Point")
	flow.Register[Z2Source](r, "MSource::Z2")
	flow.Register[WallSource](r, "MSource::Wall")
	flow.Register[ScalarPointSink](r, "MSink::ScalarPoint")
	flow.Register[PointSink](r, "MSink::Point")
	flow.Register[SMatPointSink](r, "MSink::SMatPoint")

	flow.Register[GaugeProp](r, "MFermion::GaugeProp")
	flow.Register[Meson](r, "MContraction::Meson")
	flow.Register[Baryon](r, "MContraction::Baryon")
}
